// The controls. They hold no state of their own: each is set from the view at every redraw.

const SWITCHES = ["scores", "whole", "alone"];
const FILTER_MENUS = { label: "class", status: "outcome", only: "only" }; // by element id
const choicesByRun = new Map();
let chosenTheme; // which Back does not undo

function goTo(node) {
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: "start" });
}

/** For each menu of filters, the [value, name] pairs that the run has rows for. */
function choicesOf(run) {
  if (!choicesByRun.has(run)) {
    const labels = [...new Set(run.rows.map((row) => row.label))].filter(Boolean).sort();
    const outcomes = new Map(run.outcomes.map(({ key, name }) => [key, name]));
    const flips = FLIPS.filter((key) => outcomes.has(key));
    choicesByRun.set(run, {
      class: labels.map((label) => [label, label]),
      outcome: [...new Map([...(flips.length > 1 ? [["succeeded", "Label flipped"]] : []), ...outcomes])],
      only: Object.entries(SUBSETS)
        .filter(([, subset]) => run.rows.some((row) => subset.holds(row, run)))
        .map(([key, subset]) => [key, subset.name]),
    });
  }
  return choicesByRun.get(run);
}

const choiceName = (run, key) =>
  choicesOf(run)[key].find(([value]) => value === view[key])?.[1] ?? `${view[key]} (no rows)`;

function setMenu(id, choices, value) {
  byId(id).replaceChildren(...choices.map(([key, name]) => new Option(name, key)));
  byId(id).value = value;
}

function pickedSwap(key) {
  const [old, written = ""] = key.split(SWAP_SEPARATOR).map(printable);
  return swapText(old, written);
}

function drawControls({ run, isFiltered, matching }) {
  setMenu("run", runs.map(({ name }) => [name, name]), run.name);
  byId("run").parentElement.hidden = runs.length === 1;
  for (const [id, key] of Object.entries(FILTER_MENUS)) {
    const choices = new Map([["", "all"], ...choicesOf(run)[key]]);
    if (view[key]) choices.set(view[key], choiceName(run, key));
    setMenu(id, [...choices], view[key]);
    byId(id).parentElement.hidden = key === "only" && choices.size === 1;
  }
  if (byId("search").value !== view.contains) byId("search").value = view.contains;
  for (const key of SWITCHES) byId(key).checked = Boolean(view[key]);
  byId("alone").parentElement.hidden = runs.length === 1;
  byId("clear").setAttribute("aria-disabled", !isFiltered);
  const hint = run.rows.some((row) => row.id !== null) ? "Row number or id" : "Row number";
  fill(byId("go-to"), { placeholder: hint, "aria-label": hint }, []);

  const chip = (key, describe) => (value) => make("button.chip",
    { title: "Remove this filter", onclick: () => changeFilters({ [key]: toggled(view[key], value) }) },
    `${capitalised(key)}: `, describe(value), " ✕");
  replaceContent("picks", view.word.map(chip("word", isolated)), view.swap.map(chip("swap", pickedSwap)));
  replaceContent("scope", scopeSentence(run, matching));
}

/** Which rows everything below is about. On paper it stands in for the controls. */
function scopeSentence(run, matching) {
  const filters = [
    view.class && ["class ", isolated(view.class)],
    view.outcome && `outcome “${choiceName(run, "outcome")}”`,
    view.only && choiceName(run, "only"),
    view.contains && ["containing “", isolated(view.contains), "”"],
    ...view.word.map((word) => ["editing “", isolated(word), "”"]),
    ...view.swap.map((key) => ["with the swap ", pickedSwap(key)]),
  ].filter(Boolean);
  const rows = filters.length ? `${whole(matching.length)} of the` : "all";
  return [`Lists and plots cover ${rows} ${counted(run.size, "row")} of `, isolated(run.name),
    filters.length > 0 && [": ", joinedBy(", ", filters)], "."];
}

function drawPagers({ page, pages }) {
  for (const [id, prefix] of [["pager", ""], ["bottom-pager", "bottom-"]]) {
    const button = (name, target) => make("button", {
      id: prefix + name,
      "data-focus": prefix + name,
      disabled: target < 1 || target > pages ? "" : null,
      onclick: () => {
        changeView({ page: target > 1 ? String(target) : "", row: "", id: "" });
        if (prefix) goTo(byId("count"));
      },
    }, capitalised(name));
    const position = make("span.note", {}, `Page ${whole(page)} of ${whole(pages)}`);
    replaceContent(id, pages > 1 && [button("previous", page - 1), position, button("next", page + 1)]);
  }
}

function showMarkedRow() {
  const marked = byId("notice").textContent ? byId("notice") : document.querySelector("article.marked");
  if (marked) goTo(marked);
}

const rowChanges = (run, row) => ({ ...revealing(run, row), row: row.ref, id: "", page: "", at: "" });

/** Numbers come before ids. If the words could mean either, the other row is offered. */
function goToRow(words) {
  const run = runNamed(view.run), withId = run.rows.find((row) => row.id === words);
  const row = run.rowAt(words) ?? withId ?? run.rowAt(words.replace(/^(row |#)|(?<=\d)[,.\s'](?=\d{3})/gi, ""));
  if (!row) {
    replaceContent("notice", "This run has no row with the number or id “", isolated(words), "”.");
    return;
  }
  changeView(rowChanges(run, row));
  if (withId && withId !== row) {
    const other = linkTo(rowChanges(run, withId), showMarkedRow, `row ${withId.ref}`);
    document.querySelector("article.marked header")
      ?.append(make("span.note", {}, "The id ", isolated(words), " belongs to ", other, "."));
  }
  showMarkedRow();
}

/** Keep the reader's place, and each filter that still has a meaning in the other run. */
function switchRun(name) {
  const { marked, page, onPage } = select(), run = runNamed(name);
  const place = marked ?? (page > 1 ? onPage[0] : undefined), row = place && run.counterpart(place);
  const pointless = filterTests(run, view).filter(([, passes]) => !run.rows.some(passes));
  const cleared = Object.fromEntries(pointless.map(([key]) => [key, NO_FILTERS[key]]));
  changeFilters({ ...cleared, run: name, unfold: [], ...(row && rowChanges(run, row)) });
}

/** Many rows take a browser minutes to lay out, so the reader chooses how many beforehand. */
function offerPrinting() {
  const count = runs.length ? select().listed.length : 0;
  if (count <= QUICKLY_PRINTED) return print();
  const choice = (most, words) => make("button", {
    onclick: () => {
      replaceContent("print-choice");
      mostPrinted = most;
      print();
    },
  }, words);
  const many = Math.min(count, MOST_PRINTED);
  replaceContent("print-choice", `Printing ${counted(count, "row")} would stall the browser for minutes. `,
    choice(QUICKLY_PRINTED, `Print the first ${whole(QUICKLY_PRINTED)}`), " ",
    choice(MOST_PRINTED, `Print ${many < count ? "the first" : "all"} ${whole(many)}, slowly`));
  byId("print-choice").querySelector("button").focus();
}

/** Open and show what the address names: a section, a group of findings, or one of them. */
function showTarget() {
  const target = [...document.querySelectorAll("[data-at]")].find((node) => node.dataset.at === view.at);
  replaceContent("bad-link", view.at && !target && ["This report has no part named “", isolated(view.at), "”."]);
  if (!target) return view.at && goTo(byId("bad-link"));
  for (let node = target; node; node = node.parentElement) if (node.tagName === "DETAILS") node.open = true;
  if (target.matches(".finding")) target.querySelector("details").open = true;
  goTo(target.matches("section") ? target.querySelector("h2") : fill(target, { tabindex: -1 }, []));
}

function connectControls() {
  byId("run").onchange = (event) => switchRun(event.target.value);
  for (const [id, key] of Object.entries(FILTER_MENUS)) {
    byId(id).onchange = (event) => changeFilters({ [key]: event.target.value });
  }
  // Back undoes a whole search, not one letter of it.
  byId("search").oninput = ({ target }) =>
    changeFilters({ contains: target.value }, { replace: Boolean(view.contains && target.value) });
  for (const key of SWITCHES) {
    byId(key).onchange = (event) => changeView({ [key]: event.target.checked ? "1" : "" });
  }
  byId("clear").onclick = () => changeFilters(NO_FILTERS);
  byId("go").onsubmit = (event) => {
    event.preventDefault();
    if (byId("go-to").value.trim()) goToRow(byId("go-to").value.trim());
  };
  byId("theme").onchange = (event) => changeView({ theme: (chosenTheme = event.target.value) }, { replace: true });
  byId("to-rows").onclick = () => goTo(byId("rows-title"));
  byId("print").onclick = offerPrinting;
}
