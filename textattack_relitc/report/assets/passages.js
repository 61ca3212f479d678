// Texts with their edits marked and their words coloured by score, folded away from the edits.

const CONTEXT = 70; // characters that stay in view on each side of an edit
const SHORTEST_FOLD = 120;
const UNEDITED_OPENING = 280; // characters in view of a text that has no edit

/** Python counts a character beyond U+FFFF once, and JavaScript twice. */
function offsetsIn(text) {
  if (!/[\u{10000}-\u{10ffff}]/u.test(text)) return (position) => position;
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return (position) => offsets[position];
}

function readScores(flat, text) {
  const offset = offsetsIn(text), scores = [];
  for (let at = 0; at < flat.length; at += 3) {
    scores.push({ start: offset(flat[at]), end: offset(flat[at + 1]), score: flat[at + 2] });
  }
  return scores;
}

/** The edited text, with the spans that were `removed` from the original and `written` into it. */
function applyEdits(original, edits) {
  const offset = offsetsIn(original), removed = [], written = [];
  let text = "", done = 0;
  for (const [from, to, replacement] of edits) {
    const start = offset(from), end = offset(to);
    text += original.slice(done, start);
    removed.push({ start, end });
    const old = original.slice(start, end);
    written.push({ start: text.length, end: text.length + replacement.length, old });
    text += replacement;
    done = end;
  }
  return { text: text + original.slice(done), removed, written };
}

/** The spans to hide so that each of the `anchors` stays in view. No word is cut in two. */
function foldsOf(text, anchors) {
  const spans = anchors.length ? [...anchors].sort((a, b) => a.start - b.start)
    : [{ start: 0, end: UNEDITED_OPENING - CONTEXT }];
  const atBlank = (position) => {
    const distance = text.slice(position, position + 20).search(/\s/);
    const splitsPair = /[\udc00-\udfff]/.test(text[position] ?? "");
    return position + (distance >= 0 ? distance : Number(splitsPair));
  };
  const folds = [];
  let start = 0;
  for (const span of spans) {
    folds.push({ start, end: atBlank(Math.max(0, span.start - CONTEXT)) });
    start = Math.max(start, atBlank(span.end + CONTEXT));
  }
  folds.push({ start, end: text.length });
  return folds.filter((fold) => fold.end - fold.start >= SHORTEST_FOLD);
}

/** A function from a position to the span that covers it. Positions must come in rising order. */
function cursorOver(spans) {
  let at = 0;
  return (position) => {
    while (at < spans.length && spans[at].end <= position) at++;
    return spans[at]?.start <= position ? spans[at] : undefined;
  };
}

function piece(characters, tag, word, strongest) {
  if (!tag && !word) return printable(characters);
  const node = make(tag || "span", {}, printable(characters));
  if (word) {
    node.className = word.score < 0 ? "against" : "for";
    node.style.setProperty("--heat", (Math.abs(word.score) / strongest).toFixed(2));
    node.title = `score ${withMinus(String(word.score))}`;
  }
  return node;
}

/**
 * One text. `marks` are its edits, set in the element `tag`. With `withOld`, each mark is preceded
 * by what it replaced. `display` has the settings that all the texts of a row share.
 */
function passage({ text, marks = [], tag, scores = [], withOld = false }, display) {
  const found = display.sought ? folded(text).indexOf(display.sought) : -1;
  const anchors = found < 0 ? marks : [...marks, { start: found, end: found + display.sought.length }];
  const folds = display.unfold || display.isAbridged ? foldsOf(text, anchors) : [];
  const edges = [...marks, ...scores, ...folds].flatMap((span) => [span.start, span.end]);
  const cuts = [...new Set([0, text.length, ...edges])].sort((a, b) => a - b);
  const [markAt, wordAt, foldAt] = [marks, scores, folds].map(cursorOver);
  const pieces = cuts.map((start, place) => {
    const end = cuts[place + 1] ?? start, fold = foldAt(start), word = wordAt(start);
    if (fold) return start === fold.start && foldButton(text.slice(fold.start, fold.end), display);
    return [
      withOld && marks.map((mark) => mark.start === start && mark.old && piece(mark.old, "del")),
      end > start && piece(text.slice(start, end), markAt(start) && tag, word, display.strongest),
      display.withScores && word?.end === end && make("sub", { dir: "ltr" }, wordScore(word.score)),
    ];
  });
  return make("p.text", {}, pieces);
}

function foldButton(hidden, display) {
  if (!display.unfold) return make("span.note", {}, " … ");
  const words = hidden.trim().split(/\s+/).length;
  const size = hidden.length > 15 * words ? counted(hidden.length, "character") : counted(words, "word");
  const attributes = { dir: "ltr", title: "Show the whole text", "data-fallback": display.focus };
  return make("button.fold", { ...attributes, onclick: display.unfold }, `… ${size} …`);
}

/** A named text, or the named fields of a pair, laid out in the direction of their own script. */
function namedLine(name, fields, passageOf) {
  const lines = fields.map((field, place) =>
    make("div.field", { dir: directionOf(field.text) },
      field.name && make("bdi.field-name", {}, field.name), passageOf(field, place)));
  return [make("dt", {}, name), make("dd", {}, lines)];
}

/**
 * A text before and after its edits, and then its further counterfactuals. Of the `settings`,
 * `unfold` is what a click on a fold does; without it the texts are whole.
 */
function beforeAndAfter({ fields, versions }, settings = {}) {
  const [main, ...further] = versions;
  const scores = fields.map((field) => readScores(field.scores, field.text));
  const editedScores = fields.map((field, place) =>
    (main ? readScores(field.editedScores, main.fields[place].text) : []));
  const strongest = [...scores, ...editedScores].flat()
    .reduce((most, word) => Math.max(most, Math.abs(word.score)), 0) || 1;
  const display = { ...settings, strongest };
  const before = (field, place) => passage(
    { text: field.text, marks: main?.fields[place].removed, tag: "del", scores: scores[place] }, display);
  const after = (version) => (_, place) => {
    const { text, written } = version.fields[place], isMain = version === main;
    return passage(
      { text, marks: written, tag: "ins", scores: isMain ? editedScores[place] : [], withOld: !isMain }, display);
  };
  const furtherLines = (version, place) => {
    const [name, lines] = namedLine(`After (${place + 2})`, fields, after(version));
    const estimate = version.convincing !== null && `convincing ${percent(version.convincing)}`;
    lines.append(note(joinedBy(" · ", [classOf(version.label, version.probability), estimate])));
    return [name, lines];
  };
  const dir = directionOf(fields.map((field) => field.text).join(" "));
  return make("dl.texts", { dir },
    namedLine(main ? "Before" : "Text", fields, before),
    main && namedLine("After", fields, after(main)),
    further.map(furtherLines));
}
