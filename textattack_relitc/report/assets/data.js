// The report's data, as report/contents/ wrote it. Rows are parsed when they are first needed.

const overview = JSON.parse(byId("overview").textContent);

const EDGE_PUNCTUATION = /^\p{P}+|\p{P}+$/gu;
const SWAP_SEPARATOR = "\u001f"; // never in a swap's words, whose control characters are escaped
const wordsIn = (text) =>
  text.split(/\s+/).map((word) => word.replace(EDGE_PUNCTUATION, "") || word).filter(Boolean);
const sides = [], sidesByText = new Map();

/** One object for each text that an edit took out or put in, so that it is cut into words once. */
function sideOf(text) {
  let side = sidesByText.get(text);
  if (!side) {
    side = { text, words: wordsIn(text), number: sides.length };
    sides.push(side);
    sidesByText.set(text, side);
  }
  return side;
}

// A word on both sides of a swap was not itself edited.
const takesOut = ({ old, written }, word) => old.words.includes(word) && !written.words.includes(word);
const putsIn = ({ old, written }, word) => written.words.includes(word) && !old.words.includes(word);

function readEntry([textKey, number, id, label, gold, outcome, succeeded, edits, metrics], place) {
  const swaps = [];
  for (let at = 0; at < edits.length; at += 2) {
    if (edits[at] !== edits[at + 1]) swaps.push({ old: sideOf(edits[at]), written: sideOf(edits[at + 1]) });
  }
  return { place, textKey, number, id, label, gold, outcome, succeeded, swaps, metrics, ref: String(number) };
}

function readTexts([storedFields, probability, reason, storedVersions, columns, earlier]) {
  const fields = storedFields.map(([name, text, scores, editedScores]) =>
    ({ name, text, scores, editedScores }));
  const versions = storedVersions.map(([label, probability, convincing, edits]) => ({
    label,
    probability,
    convincing,
    fields: fields.map((field, place) => applyEdits(field.text, edits[place])),
  }));
  return { fields, probability, reason, versions, columns, earlier };
}

class Run {
  #place;
  #rows;
  #lines;
  #byTextKey;

  constructor(description, place) {
    Object.assign(this, description);
    this.#place = place;
    this.isReplay = this.earlierModel !== null;
    this.size = this.outcomes.reduce((sum, outcome) => sum + outcome.count, 0);
  }

  /** Every row. Its `ref` is its number, or "7-2" for a joined file's second row 7. */
  get rows() {
    if (!this.#rows) {
      this.#rows = JSON.parse(byId(`entries-${this.#place}`).textContent).map(readEntry);
      const timesSeen = new Map();
      for (const row of this.#rows) {
        const times = (timesSeen.get(row.number) ?? 0) + 1;
        timesSeen.set(row.number, times);
        if (times > 1) row.ref += `-${times}`;
      }
    }
    return this.#rows;
  }

  get #textLines() {
    return this.#lines ??= byId(`texts-${this.#place}`).textContent.split("\n").filter(Boolean);
  }

  /** How many of the first rows have their texts in this page. */
  get kept() {
    return this.#textLines.length;
  }

  hasTexts(row) {
    return row.place < this.kept;
  }

  textsOf(row) {
    return readTexts(JSON.parse(this.#textLines[row.place]));
  }

  /** The row's texts before and after, in lower case. */
  searchable(row) {
    if (row.searchable === undefined && this.hasTexts(row)) {
      const { fields, versions } = this.textsOf(row);
      const all = [...fields, ...versions.flatMap((version) => version.fields)];
      row.searchable = all.map((field) => field.text).join("\n");
      row.searchable = folded(row.searchable);
    }
    return row.searchable ?? "";
  }

  outcomeOf(row) {
    return this.outcomes.find((outcome) => outcome.key === row.outcome);
  }

  rowAt(ref) {
    return ref ? this.rows.find((row) => row.ref === ref) : undefined;
  }

  /** This run's row for the text that another run's row has. */
  counterpart(row) {
    this.#byTextKey ??= new Map(this.rows.map((own) => [own.textKey, own]));
    return this.#byTextKey.get(row.textKey);
  }
}

const runs = overview.runs.map((description, place) => new Run(description, place));
const runNamed = (name) => runs.find((run) => run.name === name) ?? runs[0];
