// The rows: each text with the chosen run's result, beside every other run's for the same text.

const QUICKLY_PRINTED = 500;
const MOST_PRINTED = 5000; // about 700 sheets; a browser's print preview stalls on far more
let mostPrinted = QUICKLY_PRINTED;

function rowFigures(run, row) {
  const written = run.task === "counterfactual"
    ? [(value) => `convincing ${percent(value)}`, (value) => `${percent(value)} of the text changed`]
    : run.axes.map((axis) => (value) => `${axis.name} ${decimal(value)}`);
  return row.metrics.map((value, place) => value !== null && written[place](value));
}

const labelChange = (label, probability, editedLabel, editedProbability) => [
  label !== null && classOf(label, probability),
  editedLabel && [" → ", classOf(editedLabel, editedProbability)],
];

/** Figures of an edit are given only where the edit is shown. */
function verdictLine(run, row, { probability, versions: [main], reason, earlier }) {
  const remarks = [
    earlier && earlier[0] !== null && ["was ", labelChange(...earlier)],
    ...(main ? rowFigures(run, row) : []),
    reason && isolated(capitalised(reason)),
  ];
  return make("div.verdict", {},
    badge(run.outcomeOf(row)), " ",
    make("span", {}, labelChange(row.label, probability, main?.label, main?.probability)), " ",
    make("span.note", {}, joinedBy(" · ", remarks)));
}

function resultOf(run, row, settings) {
  if (!run.hasTexts(row)) {
    return [badge(run.outcomeOf(row)), note("This result's texts are left out of the page.")];
  }
  const texts = run.textsOf(row);
  return [verdictLine(run, row, texts), beforeAndAfter(texts, settings)];
}

function rowFacts(run, row) {
  const isWrong = SUBSETS.misclassified.holds(row);
  const facts = [["id", row.id], ["gold label", row.gold], ...Object.entries(run.textsOf(row).columns)];
  return [
    facts.filter(([, value]) => value !== null)
      .map(([name, value]) => [make("span.note", {}, isolated(name), " ", make("b", {}, isolated(value))), " "]),
    isWrong && badge({ name: "Misclassified", tone: "error" }),
  ];
}

function rowArticle({ run, marked }, row) {
  const isUnfolded = view.unfold.includes(row.ref), focus = `fold ${row.ref}`;
  const toggleFolds = () => changeView({ unfold: toggled(view.unfold, row.ref) }, { replace: true });
  const settings = {
    unfold: view.whole || isUnfolded ? undefined : toggleFolds,
    focus,
    sought: folded(view.contains),
    withScores: Boolean(view.scores),
  };
  const results = (view.alone ? [run] : runs)
    .map((each) => [each, each === run ? row : each.counterpart(row)])
    .filter(([, own]) => own);
  const column = ([each, own]) => make(each === run ? "div.result.chosen" : "div.result", {},
    results.length > 1 && make("h5", {}, isolated(each.name), own.ref !== row.ref && `, row ${own.ref}`),
    resultOf(each, own, settings));
  const link = linkTo({ row: row.ref, id: "", page: "", at: "" }, () => {}, `Row ${row.ref}`);
  link.dataset.focus = `row ${row.ref}`;
  const foldAgain = { "data-focus": focus, "data-fallback": link.dataset.focus, onclick: toggleFolds };
  return make(row === marked ? "article.marked" : "article", { tabindex: -1 },
    make("header", {}, make("h4", {}, link), " ", rowFacts(run, row),
      isUnfolded && make("button.link.screen-only", foldAgain, "Fold the text")),
    make(results.length > 1 ? "div.results.several" : "div.results", {}, results.map(column)));
}

/** It names rows by their own numbers, as the rows below it and the results file do. */
function rowsHeading({ isFiltered, matching }, shown) {
  if (!shown.length) return matching.length ? "No row to show" : "No rows match";
  const range = shown.length > 1 ? `Rows ${shown[0].ref} to ${shown.at(-1).ref}` : `Row ${shown[0].ref}`;
  const all = counted(matching.length, isFiltered ? "matching row" : "row");
  return `${range} (${shown.length < matching.length ? `${whole(shown.length)} of ` : ""}${all})`;
}

/** Why the view is not what its address asks for. */
function addressTrouble({ run, marked, listed }) {
  if (view.run && view.run !== run.name) {
    return ["This report has no run named “", isolated(view.run), "”, so it shows the first."];
  }
  if (!marked) return (view.id || view.row) && ["This run has no row “", isolated(view.id || view.row), "”."];
  if (!run.hasTexts(marked)) {
    return `Row ${marked.ref} (${run.outcomeOf(marked).name}) is counted, but its texts are left out of the page.`;
  }
  return !listed.includes(marked) && `The filters hide row ${marked.ref}.`;
}

function omissions({ run, listed }, isPrinting) {
  return [
    run.kept < run.size && `To open quickly, this page holds the texts of the first ${whole(run.kept)} of ` +
      `${counted(run.size, "row")}, and “Contains” searches only those. Figures, lists and plots cover ` +
      "all the rows. A report that ends in .csv has every text. ",
    isPrinting && listed.length > mostPrinted && `Only the first ${whole(mostPrinted)} of these ` +
      `${whole(listed.length)} rows are printed. Narrow the filters to print the others.`,
  ];
}

function drawRows(selection, isPrinting) {
  const shown = isPrinting ? selection.listed.slice(0, mostPrinted) : selection.onPage;
  replaceContent("count", rowsHeading(selection, shown));
  replaceContent("notice", addressTrouble(selection));
  replaceContent("left-out", omissions(selection, isPrinting));
  replaceContent("rows", shown.map((row) => rowArticle(selection, row)));
}
