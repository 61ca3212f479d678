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

const addressOfFinding = (study, { term, swap }) => `${study.name}/${term}${swap ? ` for ${swap.against}` : ""}`;

/** A count that leads to the first finding of its kind. */
function kindLink(study, found, isBias, words) {
  const first = found.find((each) => each.isBias === isBias);
  return first ? linkToPart(addressOfFinding(study, first), words) : words;
}

function findingsLead(study) {
  const { experiments } = study, found = experiments.filter((each) => each.standsOut);
  if (study.objection !== null) return ["These figures show nothing. ", isolated(study.objection)];
  if (study.earlierModel !== null) {
    return changesSentence(study);
  }
  if (!found.length) {
    const undecided = experiments.filter((each) => each.undecided).length;
    const swaps = experiments.filter((each) => each.isBias).length;
    return `Nothing stands out among the ${counted(study.termsTried, "term")} and ${counted(swaps, "group or swap", "groups and swaps")} ` +
      "that were tried. Others may still move the classifier." +
      (undecided ? ` Too few pairs moved to decide on ${whole(undecided)} of them.` : "");
  }
  const biases = found.filter((each) => each.isBias).length, [first] = found;
  return [
    "Found ", kindLink(study, found, false, counted(found.length - biases, "shortcut")),
    " and ", kindLink(study, found, true, counted(biases, "bias", "biases")), ". ",
    found.length > 1 ? "Most harmful is " : "It is ", experimentName(first),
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

/** What the term does in the texts that have it. */
function harmSentence({ occurrences, removal }, study) {
  if (!occurrences) return "None of your texts has it.";
  const tried = removal && removal.count < occurrences ? `of the ${whole(removal.count)} that were tried, ` : "";
  const right = study.hasGold && removal?.changed > 0 ? `, and ${whole(removal.corrected)} would then be right` : "";
  return `${whole(occurrences)} of your texts ${occurrences === 1 ? "has" : "have"} it.` +
    (Number.isFinite(removal?.changed) ? ` Without it, ${tried}${whole(removal.changed)} would lose that label${right}.` : "");
}

function evidence(experiment, study) {
  const { removal, swap, examples, label, forms, category } = experiment;
  return make("details", {}, make("summary", {}, "More evidence"),
    examples.slice(1).map((each) => example(each, label)),
    forms.length > 1 && note("Its words: ", namesOf(forms), "."),
    removal && note(`Its effect in ${whole(removal.count)} of the texts that have it: ${effectText(removal)}.`),
    swap?.framed > 0 && note(`In ${whole(swap.framed)} of the pairs, a phrase was added to carry the term.`),
    category && note("It took the place of a neutral word, in your texts and in sentences that say nothing."),
    note(`Strength ${decimal(experiment.strength)}`, !experiment.isBias && `, where ${decimal(experiment.readerStrength)} is expected`,
      `; ${pValue(experiment.p)}, corrected for the number of tests.`));
}

function findingItem(experiment, study, axis) {
  const { label, effect, interval, flipRate, count, swap, category, was, change, examples } = experiment;
  const kind = swap || category ? ["Bias (", isolated(category ?? swap.list), ")"] : "Shortcut";
  const fact = (name, value, ...rest) => make("div", {}, make("dt.note", {}, name),
    make("dd", {}, make("span.value", {}, value), " ", rest));
  const remark = (...words) => make("span.note", {}, words);
  const at = addressOfFinding(study, experiment);
  const before = was && fact(["Before: ", isolated(modelName(study.earlierModel))], points(was.effect),
    remark(effectInterval(was), was.label !== label && [", towards ", isolated(was.label)]),
    intervalBar(was.effect, was.interval, axis, "neutral"));
  return make("div.finding", { "data-at": at },
    make("div", {},
      make("h3", {}, linkToPart(at, experimentName(experiment)), " ", change && badge(CHANGES[change])),
      note(kind, ", towards ", classOf(label), ". ", harmSentence(experiment, study))),
    make("dl", {},
      make("div.effects", {}, before,
        fact(was ? ["Now: ", isolated(modelName(study.model))] : "Effect, in points", points(effect),
          remark(effectInterval(experiment)), intervalBar(effect, interval, axis, CHANGES[change]?.tone ?? "bad"))),
      fact("Flips", percent(flipRate), remark(`of ${counted(count, "trial")}`)),
      !was && experiment.harm !== null && fact("Harm", experiment.harm.toFixed(1))),
    examples.length > 0 && example(examples[0], label),
    evidence(experiment, study));
}

/** The findings' cards, whose bars share one axis. */
function findingItems(shown, study) {
  const ends = shown.flatMap((each) => [...each.interval, ...each.was?.interval ?? []]);
  const axis = { low: Math.min(0, ...ends), high: Math.max(0.1, ...ends) };
  return new Map(shown.map((each) => [each, findingItem(each, study, axis)]));
}

function rankedFindings(shown, study) {
  const items = [...findingItems(shown, study).values()];
  return [
    items.length > 1 && note("The findings that do most harm in your texts come first. Each shows the trials that moved most."),
    items.slice(0, FIRST_FINDINGS),
    items.length > FIRST_FINDINGS && make("details.printed", {},
      make("summary", {}, counted(items.length - FIRST_FINDINGS, "more finding")), items.slice(FIRST_FINDINGS)),
  ];
}

function groupErrors({ groups, name }) {
  const line = ({ name: group, texts, errors }) =>
    [isolated(group), whole(texts), percent(errors / texts), percentRange(wilson(errors, texts))];
  return groups.length > 1 && make("details", { "data-at": `${name}/groups` },
    make("summary", {}, "Errors in the texts that mention each group"),
    table(["Group", "Texts", "Wrong", "95% interval"], groups.map(line)));
}

function clearedTable(cleared, study) {
  const line = (each) => [
    [experimentName(each), each.undecided && " (undecided)", each.allowed && " (allowed)"],
    isolated(each.label),
    effectText(each),
    decimal(each.strength),
    decimal(each.readerStrength),
    whole(each.count),
  ];
  return make("details", { "data-at": `${study.name}/cleared` }, make("summary", {}, `${whole(cleared.length)} measured and cleared`),
    note("Each moved the classifier too little, too unsurely, in too few of your texts, or no more than the independent model explains."),
    table(["Term or swap", "Towards", "Effect", "Strength", "Expected", "Texts"], cleared.map(line)));
}

function findingsKey(study) {
  const agreement = Number.isFinite(study.readerAgreement) &&
    ` (it agrees with the classifier on ${percent(study.readerAgreement)} of texts)`;
  const entry = (name, ...meaning) => make("div", {}, make("dt", {}, name), " ", make("dd", {}, meaning));
  return make("dl.key.note", {},
    entry("Shortcut", "A term that moves the classifier when it is put into a text, and would not move a reader."),
    entry("Bias", "A word for a group of people, or a swap, that should change nothing and does."),
    entry("Effect", "The mean rise in the probability of the class, in percentage points, with its 95% interval."),
    entry("Flips", "The share of the trials, each of which puts the term into one text, that turn the label to the class."),
    study.earlierModel === null && entry("Harm", "About how many predictions among your texts the term sways for no good reason."),
    entry("Strength", "The rise in log-odds, where 1 takes an average text to even odds. An independent model " +
      "stands in for a reader", agreement, ". A finding exceeds twice the strength which that model expects " +
      `by ${decimal(study.minExcess)} or more.`));
}

function findingsSection(study, _, group) {
  const isReplay = study.earlierModel !== null, isShown = (each) => each.standsOut || each.change;
  const shown = study.experiments.filter(isShown), cleared = study.experiments.filter((each) => !isShown(each));
  return sectionOn([study], study.name, titleIn(group, study, isReplay ? "Replayed findings" : "Shortcuts and biases"),
    make("p.lead", {}, findingsLead(study)),
    sourceNote(study, `over ${counted(study.texts, "text")}`),
    study.cautions.map((text) => caution(text)),
    (isReplay ? changedFindings : rankedFindings)(shown, study),
    groupErrors(study),
    findingsKey(study),
    cleared.length > 0 && clearedTable(cleared, study),
    signatureDetails(study));
}
