// Drawing the page, and following the address and the printer.

let isPrinting = false;

function redraw() {
  byId("theme").value = document.documentElement.dataset.theme =
    ["light", "dark"].includes(view.theme) ? view.theme : "";
  if (!runs.length) return;
  const selection = select();
  keepingFocus(() => {
    drawControls(selection);
    replaceContent("patterns", rankedLists(selection), plotPanels(selection));
    byId("patterns").dataset.task = selection.run.task;
    drawPagers(selection);
    drawRows(selection, isPrinting);
  });
}

/** Each section's first sentence, so that all that was learnt is on the first screen. */
function briefSection(sections) {
  const item = (each) => {
    const heading = each.querySelector("h2");
    return make("li", {}, sectionLink(heading), " ", [...each.querySelector(".lead").cloneNode(true).childNodes]);
  };
  return sections.length > 1 && section("In brief", make("ul.brief", {}, sections.map(item)));
}

const sectionLink = (heading) => make("button.link", { onclick: () => goTo(heading) }, heading.textContent);

function drawOpening() {
  const sections = present([
    overview.findings.map(findingsSection),
    overview.comparisons.map(comparisonSection),
    runs.filter((run) => run.isReplay).map(replaySection),
    summarySections(),
  ]);
  replaceContent("summary", briefSection(sections), sections);
  byId("browser").hidden = !runs.length;
  byId("to-rows").hidden = !runs.length;

  const models = [...new Set(sources.map((source) => source.model))].filter(Boolean);
  const names = sources.map((source) => source.name);
  replaceContent("title", models.length === 1 ? ["Report on ", isolated(modelName(models[0]))] : "Classifier report");
  replaceContent("subtitle", "From ", namesOf(names));
  document.title = `${names.join(", ")} · textattack-relitc report`;
}

function followAddress() {
  const { row, id } = view;
  view = viewInAddress();
  redraw();
  if (view.row !== row || view.id !== id) showMarkedRow();
}

function setPrinting(value) {
  if (isPrinting === value) return;
  isPrinting = value;
  for (const details of document.querySelectorAll("details.printed")) {
    if (value) details.wasOpen = details.open;
    details.open = value || details.wasOpen;
  }
  redraw();
}

drawOpening();
connectControls();
redraw();
showMarkedRow();
addEventListener("popstate", followAddress);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", (event) => setPrinting(event.matches));
