// The view, which is all that the reader has chosen, and its copy in the address after the "#".

const NO_FILTERS = { class: "", outcome: "", only: "", contains: "", word: [], swap: [] };
const DEFAULT_VIEW = {
  at: "", // the section or finding to show
  run: "",
  ...NO_FILTERS,
  page: "",
  row: "", // the row to show and mark, by number; it decides the page
  id: "", // the same, by the user's own id
  unfold: [], // rows whose whole text is shown
  words: "", // the length of the list of words
  swaps: "",
  scores: "",
  whole: "",
  alone: "",
  theme: "",
};

function viewInAddress() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.entries(DEFAULT_VIEW).map(([key, empty]) =>
    [key, Array.isArray(empty) ? parameters.getAll(key) : parameters.get(key) ?? ""]));
}

function addressOf(someView) {
  const pairs = Object.entries(someView).flatMap(([key, values]) =>
    [values].flat().filter(Boolean).map((value) => [key, value]));
  return `#${new URLSearchParams(pairs)}`;
}

let view = viewInAddress();

/** Change the view and redraw. Back undoes it, unless it is to `replace` the last change. */
function changeView(changes, { replace = false } = {}) {
  const before = addressOf(view);
  view = { ...view, ...changes };
  try {
    if (addressOf(view) !== before) {
      history[replace ? "replaceState" : "pushState"](null, "", addressOf(view));
    }
  } catch (error) {
    // A sandboxed frame, such as a notebook's, has no address to keep. The page works without.
    if (error.name !== "SecurityError") throw error;
  }
  redraw();
}

/** Other filters give other rows, so the place among the rows is given up. */
const changeFilters = (changes, options) =>
  changeView({ page: "", row: "", id: "", ...changes }, options);

const toggled = (list, item) =>
  (list.includes(item) ? list.filter((other) => other !== item) : [...list, item]);

const linkToPart = (at, ...children) => linkTo({ at, row: "", id: "" }, showTarget, children);

/** A link within the report, which can also be copied or opened in a new tab. */
function linkTo(changes, afterwards, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    changeView(changes);
    afterwards();
  };
  return make("a", { href: addressOf({ ...view, ...changes }), onclick }, children);
}
