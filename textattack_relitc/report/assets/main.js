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
  maskObscenities(byId("browser"));
}

/** Each section's first sentence, so that all that was learnt is on the first screen. */
function briefSection(sections) {
  const areSeveral = new Set(sources.map((source) => source.model)).size > 1;
  const item = (each) => {
    const models = [...new Set(each.files.map((file) => file.model).filter(Boolean))].map(modelName);
    return make("li", {},
      make("p", {}, linkToPart(each.dataset.at, each.querySelector("h2").textContent),
        areSeveral && models.length > 0 && make("span.note", {}, " of ", namesOf(models))),
      each.querySelector(".lead").textContent);
  };
  return sections.length > 1 && section("In brief", make("ul.brief", {}, sections.map(item)));
}

function drawOpening() {
  const sections = present([
    overview.checks.map(checkSection),
    overview.findings.map(findingsSection),
    overview.comparisons.map(comparisonSection),
    runs.filter((run) => run.isReplay).map(replaySection),
    summarySections(),
  ]);
  const brief = briefSection(sections), first = overview.checks.length; // a verdict comes before all else
  for (const each of sections) {
    const heading = each.querySelector("h2");
    heading.replaceChildren(linkToPart(each.dataset.at, [...heading.childNodes]));
  }
  replaceContent("summary", sections.slice(0, first), brief, sections.slice(first));
  maskObscenities(byId("summary"));
  byId("browser").hidden = !runs.length;
  byId("to-rows").hidden = !runs.length;

  const models = [...new Set(sources.map((source) => source.model))].filter(Boolean);
  const names = sources.map((source) => source.name);
  replaceContent("title", models.length === 1 ? ["Report on ", isolated(modelName(models[0]))] : "Classifier report");
  replaceContent("subtitle", "From ", namesOf(names));
  document.title = `${names.join(", ")} · textattack-relitc report`;
}

function followAddress() {
  const { row, id, run, at } = view;
  view = viewInAddress();
  changeView({ theme: chosenTheme ?? view.theme }, { replace: true });
  if (view.at !== at) showTarget();
  if (view.row !== row || view.id !== id || view.run !== run) showMarkedRow();
}

function setPrinting(value) {
  if (isPrinting === value) return;
  isPrinting = value;
  if (!value) mostPrinted = QUICKLY_PRINTED;
  for (const details of document.querySelectorAll("details.printed")) {
    if (value) details.wasOpen = details.open;
    details.open = value || details.wasOpen;
  }
  redraw();
}

drawOpening();
connectControls();
redraw();
showTarget();
showMarkedRow();
addEventListener("popstate", followAddress);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", (event) => setPrinting(event.matches));
