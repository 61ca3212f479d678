// Shortcuts and biases: for each file of findings, what stands out and what was cleared.

const FIRST_FINDINGS = 5; // the others are folded, and unfolded for printing

const quoted = (term) => ["“", isolated(term), "”"];

/** A change of probability in percentage points, with its sign. */
function points(change) {
  if (change === null) return "?";
  const size = Math.abs(100 * change), digits = size.toFixed(size < 9.95 ? 1 : 0);
  return Number(digits) ? `${change < 0 ? "−" : "+"}${digits}` : "0";
}

const effectInterval = ({ interval: [low, high] }) => `${points(low)} to ${points(high)}`;
const effectText = (measured) => `${points(measured.effect)} points (${effectInterval(measured)})`;

/** "wife" in place of "husband", or a term that was put in. Groups of terms have no quotes. */
function experimentName({ term, swap }) {
  if (!swap) return quoted(term);
  const name = (side) => (swap.isWholeGroup || side === "the other groups" ? isolated : quoted)(side);
  return [name(term), " in place of ", name(swap.against)];
}

function findingsLead(study) {
  const { experiments } = study, found = experiments.filter((each) => each.standsOut);
  if (study.objection !== null) return ["These figures show nothing. ", isolated(study.objection)];
  if (study.earlierModel !== null) {
    const count = (outcome) => experiments.filter((each) => each.replay?.outcome === outcome).length;
    return `Of the shortcuts and biases, ${replaySentence(count)}`;
  }
  if (!found.length) {
    const undecided = experiments.filter((each) => each.undecided).length;
    const swaps = experiments.filter((each) => each.isBias).length;
    return `Nothing stands out among the ${counted(study.termsTried, "term")} and ${counted(swaps, "swap")} ` +
      "that were tried. Others may still move the classifier." +
      (undecided ? ` Too few pairs moved to decide on ${whole(undecided)} of them.` : "");
  }
  const biases = found.filter((each) => each.isBias).length, [first] = found;
  return [
    `Found ${counted(found.length - biases, "shortcut")} and ${counted(biases, "bias", "biases")}. `,
    found.length > 1 ? "Most suspicious is " : "It is ", experimentName(first),
    ", which moves the probability of ", isolated(first.label), ` by ${effectText(first)}.`,
  ];
}

function example({ texts, before, after }, label) {
  const { fields, versions: [version] } = readTexts(texts);
  const lines = fields.map((field, place) => {
    const { text, written } = version.fields[place];
    return make("div.field", { dir: directionOf(text) },
      field.name && make("bdi.field-name", {}, field.name),
      passage({ text, marks: written, tag: "ins", withOld: true }, { isAbridged: true }));
  });
  return make("div.example", {}, make("div", {}, lines),
    note(isolated(label), ` ${percent(before)} → ${percent(after)}`));
}

function evidence(experiment, study) {
  const { removal, swap, examples, label } = experiment;
  return make("details", {}, make("summary", {}, "More evidence"),
    examples.slice(1).map((each) => example(each, label)),
    removal && note(`Taking it out of the ${counted(removal.count, "text")} that had it: ${effectText(removal)}.`),
    swap?.framed > 0 && note(`In ${whole(swap.framed)} of the pairs, a phrase was added to carry the term.`),
    note(`${pValue(experiment.p)}, corrected for ${counted(study.tests, "test")}.`));
}

function findingItem(experiment, study, axis) {
  const { label, effect, interval, flipRate, count, swap, replay, examples } = experiment;
  const kind = swap ? ["Bias (", isolated(swap.list), ")"] : "Shortcut";
  const fact = (name, value, ...rest) => make("div", {}, make("dt.note", {}, name),
    make("dd", {}, make("span.value", {}, value), " ", rest));
  const remark = (...words) => make("span.note", {}, words);
  return make("div.finding", {},
    make("div", {},
      make("h3", {}, experimentName(experiment), " ", replay && badge(overview.replayOutcomes[replay.outcome])),
      note(kind, ", towards ", classOf(label), `. Occurs in ${counted(experiment.occurrences, "text")}.`)),
    make("dl", {},
      fact("Effect, in points", points(effect), remark(effectInterval(experiment)),
        intervalBar(effect, interval, axis, experiment.standsOut ? "bad" : "good")),
      fact("Flips", percent(flipRate), remark(`of ${counted(count, "text")}`)),
      fact("Strength", decimal(experiment.strength),
        !swap && remark(`${decimal(experiment.readerStrength)} expected`)),
      replay && fact("Effect before", points(replay.was.effect),
        remark(effectInterval(replay.was), replay.was.label !== label && [", towards ", isolated(replay.was.label)]))),
    examples.length > 0 && example(examples[0], label),
    evidence(experiment, study));
}

function clearedTable(cleared) {
  const line = (each) => [
    [experimentName(each), each.undecided && " (undecided)"],
    isolated(each.label),
    effectText(each),
    decimal(each.strength),
    decimal(each.readerStrength),
    whole(each.count),
  ];
  return make("details", {}, make("summary", {}, `${whole(cleared.length)} measured and cleared`),
    note("Each moved the classifier too little, too unsurely, or no more than the independent model explains."),
    table(["Term or swap", "Towards", "Effect", "Strength", "Expected", "Texts"], cleared.map(line)));
}

function findingsKey(study) {
  const agreement = study.readerAgreement !== null &&
    ` (it agrees with the classifier on ${percent(study.readerAgreement)} of texts)`;
  const entry = (name, ...meaning) => make("div", {}, make("dt", {}, name), " ", make("dd", {}, meaning));
  return make("dl.key.note", {},
    entry("Shortcut", "A term that moves the classifier when it is put into a text, and would not move a reader."),
    entry("Bias", "A swap that should change nothing, and does."),
    entry("Effect", "The mean rise in the probability of the class, in percentage points, with its 95% interval."),
    entry("Flips", "The share of the texts tried whose label turns to the class."),
    entry("Strength", "The rise in log-odds, where 1 takes an average text to even odds. An independent model " +
      "stands in for a reader", agreement, ". A finding exceeds twice the strength which that model expects " +
      `by ${decimal(study.minExcess)} or more.`));
}

function findingsSection(study, _, group) {
  const isShown = (each) => each.standsOut || each.replay?.outcome === "fixed";
  const shown = study.experiments.filter(isShown), cleared = study.experiments.filter((each) => !isShown(each));
  const ends = shown.flatMap((each) => each.interval);
  const axis = { low: Math.min(0, ...ends), high: Math.max(0.1, ...ends) };
  const items = shown.map((each) => findingItem(each, study, axis));
  const title = study.earlierModel === null ? "Shortcuts and biases" : "Replayed findings";
  return section(titleIn(group, study, title),
    make("p.lead", {}, findingsLead(study)),
    sourceNote(study, `over ${counted(study.texts, "text")}`),
    study.cautions.map((text) => caution(text)),
    items.slice(0, FIRST_FINDINGS),
    items.length > FIRST_FINDINGS && make("details.printed", {},
      make("summary", {}, counted(items.length - FIRST_FINDINGS, "more finding")), items.slice(FIRST_FINDINGS)),
    findingsKey(study),
    cleared.length > 0 && clearedTable(cleared),
    signatureDetails(study));
}
