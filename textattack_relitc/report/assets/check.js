// The verdict of `check`: pass or fail and why, then the quality, and then the shortcuts and biases.

const MAIN_REASONS = 3, LEAST_MENTIONS = 10;
const QUALITY_NAMES = {
  macro_f1: () => "Macro F1",
  accuracy: (_, check) => (check.hasGold ? "Accuracy" : "Agreement"),
  recall: (label) => [quoted(label), " texts recognised"],
  specificity: (label) => ["Other texts not called ", quoted(label)],
  group_accuracy: (group) => isolated(group),
};

function ruling(check) {
  const { passed, reasons, model, earlierModel } = check;
  const list = (some, start) => make("ol", { start }, some.map((reason) => make("li", {}, reason)));
  return make(passed ? "div.ruling.good" : "div.ruling.error", {},
    make("p.lead", {}, make("b", {}, passed ? "Pass. " : "Fail. "), isolated(model),
      passed ? " is fit to " : " is not fit to ", earlierModel === null ? "release" : ["replace ", isolated(earlierModel)],
      ", by these texts."),
    list(reasons.slice(0, MAIN_REASONS), 1),
    reasons.length > MAIN_REASONS && make("details.printed", {},
      make("summary", {}, counted(reasons.length - MAIN_REASONS, "more reason")),
      list(reasons.slice(MAIN_REASONS), MAIN_REASONS + 1)));
}

function qualityTable(check, heading, lines) {
  const isPaired = lines.some((line) => line.baseline !== null), share = (value) => `${(100 * value).toFixed(1)}%`;
  const row = ({ figure, of, texts, value, interval, baseline, p }) => [
    [QUALITY_NAMES[figure](of, check), note(counted(texts, "text"))],
    ...(isPaired ? [share(baseline)] : []),
    [share(value), note(percentRange(interval))],
    ...(isPaired ? [[points(value - baseline), value < baseline && note(p < 0.01 ? "real" : "chance?")]] : []),
  ];
  const names = isPaired ? [isolated(check.earlierModel), isolated(check.model), "Change"] : [isolated(check.model)];
  return table([heading, ...names], lines.map(row));
}

function qualityPart(check) {
  const of = (...figures) => check.quality.filter((line) => figures.includes(line.figure));
  const groups = of("group_accuracy").filter((line) => line.texts >= LEAST_MENTIONS);
  const recalls = of("recall"), areMany = recalls.length > 3;
  const folded = (key, title, heading, lines) => lines.length > 0 && make("details", { "data-at": `${check.name}/${key}` },
    make("summary", {}, title), qualityTable(check, heading, lines));
  return check.quality.length > 0 && [
    make("h3", { "data-at": `${check.name}/quality` }, linkToPart(`${check.name}/quality`, "Quality")),
    note(check.hasGold ? "Against the gold labels, with 95% intervals. Macro F1 gives every class the same weight. " +
      "A paired test says whether a fall is real."
      : "There are no gold labels, so the baseline's labels stand in for them."),
    qualityTable(check, "Figure", [...of("macro_f1", "accuracy"), ...(areMany ? [] : recalls)]),
    folded("classes", "By class", "Class", [...(areMany ? recalls : []), ...of("specificity")]),
    folded("groups", "Accuracy on the texts that mention a group", "Group", groups),
  ];
}

function checkSection(check, _, group) {
  const isPaired = check.earlierModel !== null, at = `${check.name}/findings`;
  return sectionOn([check], check.name, titleIn(group, check, "Verdict"),
    ruling(check),
    note("From ", isolated(check.name), `, over ${counted(check.texts, "text")}. `,
      "A pass covers the terms and groups that were tried, and proves no model fair."),
    check.cautions.map((text) => caution(text)),
    qualityPart(check),
    check.experiments.length > 0 && [
      make("h3", { "data-at": at }, linkToPart(at, "Shortcuts and biases")),
      isPaired && make("p", {}, changesSentence(check)),
      (isPaired ? changedFindings : rankedFindings)(check.experiments, check),
      findingsKey(check),
    ],
    signatureDetails(check));
}
