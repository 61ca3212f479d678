// Which rows a view selects, and which of them are on its page.

const PAGE_SIZE = 50;
const ESTIMATED = ["convincing", "hole", "garbled", "unclear"], FLIPS = [...ESTIMATED, "succeeded"];

const editsWord = (row, word) => row.swaps.some((swap) => takesOut(swap, word) || putsIn(swap, word));

/** "succeeded" takes in the flips that are told apart by their estimates. */
const hasOutcome = (row, key) =>
  (key === "succeeded" ? FLIPS.includes(row.outcome) : row.outcome === key);

const peersOf = (run) => runs.filter((other) => other !== run && other.task === run.task);

/** Only two estimates can differ over what kind a flip is. */
function endDifferently(row, other) {
  const isEstimated = ({ outcome }) => ESTIMATED.includes(outcome);
  return row.succeeded !== other.succeeded || (isEstimated(row) && isEstimated(other) && row.outcome !== other.outcome);
}

const editsOf = (row) => row.swaps.map(({ old, written }) => `${old.number} ${written.number}`).join();

// The choices of "Only". A run offers those that some row of it meets.
const SUBSETS = {
  misclassified: {
    name: "misclassified rows",
    holds: (row) => row.gold !== null && row.label !== null && row.gold !== row.label,
  },
  differing: {
    name: "rows where the runs differ",
    holds: (row, run) => peersOf(run).some((peer) => {
      const other = peer.counterpart(row);
      return other && (other.label?.toLowerCase() !== row.label?.toLowerCase() || endDifferently(row, other));
    }),
  },
  edits: {
    name: "rows whose edits differ",
    holds: (row, run) => peersOf(run).some((peer) => {
      const other = peer.counterpart(row);
      return other && editsOf(other) !== editsOf(row);
    }),
  },
};
const subsetNamed = (key) => (Object.hasOwn(SUBSETS, key) ? SUBSETS[key] : undefined);

/** For each filter that is set, the test that a row must pass. */
function filterTests(run, someView) {
  const phrase = folded(someView.contains);
  const swaps = someView.swap.map((key) => key.split(SWAP_SEPARATOR));
  const tests = {
    class: (row) => row.label === someView.class,
    outcome: (row) => hasOutcome(row, someView.outcome),
    only: (row) => subsetNamed(someView.only)?.holds(row, run),
    word: (row) => someView.word.every((word) => editsWord(row, word)),
    swap: (row) => swaps.every(([old, written]) =>
      row.swaps.some((swap) => swap.old.text === old && swap.written.text === written)),
    contains: (row) => (someView.alone ? [run] : runs).some((each) => {
      const own = each === run ? row : each.counterpart(row);
      return own && each.searchable(own).includes(phrase);
    }),
  };
  return Object.entries(tests).filter(([key]) => someView[key].length);
}

/** The changes that clear just those filters which hide the row. */
function revealing(run, row) {
  const failed = filterTests(run, view).filter(([, passes]) => !passes(row));
  return Object.fromEntries(failed.map(([key]) => [key, NO_FILTERS[key]]));
}

/** Counts and plots are of the `matching` rows. The `listed` ones also have their texts here. */
function select() {
  const run = runNamed(view.run), tests = filterTests(run, view);
  const matching = run.rows.filter((row) => tests.every(([, passes]) => passes(row)));
  const listed = matching.filter((row) => run.hasTexts(row));
  const marked = view.id ? run.rows.find((row) => row.id === view.id) : run.rowAt(view.row);
  const pages = Math.max(1, Math.ceil(listed.length / PAGE_SIZE));
  const place = listed.indexOf(marked);
  const page = place >= 0 ? 1 + Math.floor(place / PAGE_SIZE)
    : Math.min(pages, Math.max(1, parseInt(view.page, 10) || 1));
  const onPage = listed.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  return { run, isFiltered: tests.length > 0, matching, listed, marked, pages, page, onPage };
}
