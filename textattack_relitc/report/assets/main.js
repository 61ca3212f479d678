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

function drawOpening() {
  replaceContent("summary", summarySections());
  byId("browser").hidden = !runs.length;
  const headings = [...document.querySelectorAll("section:not([hidden]) > h2")];
  replaceContent("contents", headings.map((heading) =>
    make("button.link", { onclick: () => goTo(heading) }, heading.textContent)));

  const models = [...new Set(runs.map(modelOf))].filter(Boolean);
  const names = [...runs.map((run) => run.name)];
  replaceContent("title", models.length === 1 ? ["Report on ", isolated(models[0])] : "Classifier report");
  replaceContent("subtitle", "From ", joinedBy(", ", names.map(isolated)));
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
