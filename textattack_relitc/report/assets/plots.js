// The plots of the rows that the filters select, with each outcome in its own colour.

/** For each outcome, its rows that have a value on all of the axes at these places. */
function seriesOf({ run, matching }, ...places) {
  const measured = matching.filter((row) => places.every((place) => row.metrics[place] !== null));
  return run.outcomes
    .map((outcome) => ({ ...outcome, rows: measured.filter((row) => row.outcome === outcome.key) }))
    .filter(({ rows }) => rows.length);
}

function plotPanel(title, drawing, series, explanation) {
  const swatch = ({ name, tone, rows }) => make(`li.${tone}`, {}, `${name} `, make("b", {}, whole(rows.length)));
  return make("figure.panel", {},
    make("h3", {}, title), drawing, make("ul.swatches", {}, series.map(swatch)),
    make("figcaption.note", {}, explanation));
}

function histogramPanel(selection, place, title, explanation) {
  const series = seriesOf(selection, place)
    .map((each) => ({ ...each, values: each.rows.map((row) => row.metrics[place]) }));
  return series.length > 0
    && plotPanel(title, histogram(title, selection.run.axes[place], series), series, explanation);
}

function meaningPanel(selection) {
  const title = "Meaning against explanation", [measure, , similarity] = selection.run.axes;
  const series = seriesOf(selection, 0, 2)
    .map((each) => ({ ...each, points: each.rows.map(({ metrics }) => [metrics[0], metrics[2]]) }));
  const least = series.flatMap(({ points }) => points)
    .reduce((low, point) => Math.min(low, point[1]), Math.min(0.9, ...similarity.thresholds));
  const up = { ...similarity, low: Math.floor(10 * least - 0.01) / 10 };
  return series.length > 0 && plotPanel(title, scatter(title, measure, up, series), series,
    "The higher a moved explanation lies, the less its text's meaning changed.");
}

function plotPanels(selection) {
  if (selection.run.task === "counterfactual") {
    return histogramPanel(selection, 0, "How convincing the flips are", "A flip below the threshold is a hole, is garbled or has an unclear label.")
      || histogramPanel(selection, 1, "How much the edits change", "0 is no change, and 1 is the whole text.");
  }
  const [own, other] = selection.run.axes.map((axis) => capitalised(axis.name));
  return [
    histogramPanel(selection, 0, `${own} of the explanations`,
      selection.run.isReplay ? "Each row counts at its stored edit."
        : "A row that did not move counts at the last edit that its search kept. That edit is not stored."),
    histogramPanel(selection, 1, `${other} of the explanations`,
      "The same rows by a second measure, which had no threshold."),
    meaningPanel(selection),
  ];
}
