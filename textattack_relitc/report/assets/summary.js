// The figures of the runs: cards for one run, and a table for several of the same task.

const TASKS = {
  counterfactual: { title: "Counterfactuals", success: "Flip rate" },
  explanation: { title: "Explanation audit", success: "Shift rate" },
};

const figureValue = (figure) => (figure.percent ? percent : decimal)(figure.value);

/** The rows that a figure is taken over and, for a share of them, its interval. */
function figureBasis({ count, total, rows }) {
  if (count === undefined) return `Mean over the ${counted(total, "row")} ${rows}`;
  return `${whole(count)} of the ${counted(total, "row")} ${rows}; 95% interval ${percentRange(wilson(count, total))}`;
}

const rateOf = (run) => run.figures.find((figure) => figure.name === TASKS[run.task].success);

function headline(run) {
  const count = (key) => run.outcomes.find((outcome) => outcome.key === key)?.count ?? 0;
  if (run.isReplay) return `Of the ${counted(run.size, "row")}, ${replaySentence(count)}`;
  const rate = rateOf(run);
  if (!rate) return "No row was searched to the end, so there is no rate.";
  const share = `${whole(rate.count)} of ${counted(rate.total, "row")}`;
  if (run.task === "explanation") {
    return `A small edit moved the explanation in ${share}, and ${whole(count("failed"))} withstood the search.`;
  }
  const expected = run.figures.find((figure) => figure.expected !== undefined)?.expected;
  if (expected === undefined) return `An edit flipped the label in ${share}.`;
  const flaws = [
    `${whole(count("hole"))} ${count("hole") === 1 ? "is a hole" : "are holes"} in the classifier`,
    count("garbled") > 0 && `${isOrAre(count("garbled"))} garbled`,
    count("unclear") > 0 && `${whole(count("unclear"))} ${count("unclear") === 1 ? "has" : "have"} an unclear label`,
  ].filter(Boolean);
  return `An edit flipped the label in ${share}. By estimate, ${counted(expected, "edit")} would convince a reader. ` +
    `Of the flips, ${new Intl.ListFormat("en-GB").format(flaws)}.`;
}

const rowsLink = (run, outcome, ...children) => linkTo(
  { ...NO_FILTERS, run: run.name, outcome, page: "", row: "", id: "", at: "rows" }, showTarget, children);

/** How the rows ended. Each outcome is a link to its rows. */
function outcomeBar(run) {
  const entry = ({ key, name, tone, count }) =>
    make(`li.${tone}`, {}, rowsLink(run, key, `${name} `, make("b", {}, whole(count))));
  return [stackedBar(run.outcomes), make("ul.swatches", {}, run.outcomes.map(entry))];
}

/** A share of the rows that have one outcome leads to those rows. */
function linkedValue(run, figure) {
  const outcome = run.outcomes.find(({ name, count }) => count === figure.count && figure.name.startsWith(name));
  return outcome ? rowsLink(run, outcome.key, figureValue(figure)) : figureValue(figure);
}

function figureCards(run) {
  const card = (figure) => make("div.figure", {},
    make("dt", {}, figure.name),
    make("dd.value", {}, linkedValue(run, figure)),
    make("dd", {}, figure.meaning),
    make("dd.note", {}, `${figureBasis(figure)}.`));
  return [
    make("p.lead", {}, headline(run)),
    sources.length > 1 || run.isReplay ? sourceNote(run, `over ${counted(run.size, "row")}`) : null,
    outcomeBar(run),
    make("dl.figures", {}, run.figures.filter((figure) => !figure.minor).map(card)),
  ];
}

function figureTable(group, isMinor, firstRows = []) {
  const all = group.flatMap((run) => run.figures).filter((figure) => Boolean(figure.minor) === isMinor);
  const meanings = new Map(all.map((figure) => [figure.name, figure.meaning]));
  const cell = (figure) =>
    (figure ? [make("span.value", {}, figureValue(figure)), note(figureBasis(figure))] : note("Not measured"));
  const rows = [...meanings].map(([name, meaning]) =>
    [[name, note(meaning)], ...group.map((run) => cell(run.figures.find((figure) => figure.name === name)))]);
  return wideTable(["Figure", ...group.map((run) => isolated(run.name))], [...firstRows, ...rows]);
}

function comparedRuns(group) {
  const shared = group[0].rows.filter((row) => group.every((run) => run.counterpart(row))).length;
  const areSame = group.every((run) => run.size === shared);
  const firstRows = [["How the rows ended", ...group.map(outcomeBar)]];
  if (new Set(group.map((run) => run.model)).size > 1) {
    firstRows.unshift(["Classifier", ...group.map((run) => isolated(modelName(run.model)))]);
  }
  const rate = (run) => [isolated(run.name), ` ${rateOf(run) ? figureValue(rateOf(run)) : "none"}`];
  return [
    make("p.lead", {}, `${group.length} runs`, areSame && ` over the same ${counted(shared, "text")}`,
      `. ${TASKS[group[0].task].success}: `, joinedBy(", ", group.map(rate)), "."),
    !areSame && caution(`These runs are not over the same texts: they all share ${whole(shared)}. ` +
      "Each figure is over its own run's rows, so a difference may come from the texts."),
    figureTable(group, false, firstRows),
  ];
}

const cautionsOf = (run) => run.cautions.map((text) => caution(isolated(run.name), `: ${text}`));

const replaySection = (run, _, group) =>
  sectionOn([run], run.name, titleIn(group, run, "Replay"), figureCards(run), cautionsOf(run), signatureDetails(run));

function summarySections() {
  return Object.entries(TASKS).map(([task, { title }]) => {
    const group = runs.filter((run) => run.task === task && !run.isReplay);
    return group.length > 0 && sectionOn(group, task, title,
      group.length > 1 ? comparedRuns(group) : figureCards(group[0]),
      group.map(cautionsOf),
      make("details", {},
        make("summary", {}, "Cost and settings"), figureTable(group, true), group.map(signatureBlock)));
  });
}
