"use strict";
// Users' text reaches the page only as text nodes, never as markup.
const PAGE_SIZE = 50, TOP = 8, BINS = 20, MAX_POINTS = 2000;
const byId = (id) => document.getElementById(id);
const runs = JSON.parse(byId("data").textContent);
let run, matching, page, picked;

function make(tag, children = [], className = "") {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) node.append(child);
  return node;
}

function line(pieces, editTag, name) {
  const spans = pieces.map(([text, heat, edited]) => {
    const span = make(edited ? editTag : "span", [text]);
    const colour = heat > 0 ? "245,150,30" : "70,140,240";
    if (heat) span.style.background = `rgba(${colour},${(0.7 * Math.abs(heat)) / 100})`;
    return span;
  });
  const node = make("p", name ? [make("span", [`${name}: `], "meta"), ...spans] : spans, "text");
  node.dir = "auto";
  return node;
}

function article(row) {
  const label = (name, p) => (p === null ? name ?? "" : `${name} ${Math.round(100 * p)}%`);
  const outcome = row.status === "succeeded"
    ? `→ ${label(row.edited_label, row.edited_probability)}`
    : `${row.status}: ${row.reason}`;
  const figures = Object.entries(row.figures).map(([k, v]) => `${k.replace("_", " ")} ${v.toFixed(2)}`);
  const meta = [`Row ${row.index}`, `${label(row.label, row.probability)} ${outcome}`, ...figures];
  const before = row.fields.map((field) => line(field.before, "del", field.name));
  const after = row.fields.filter((f) => f.after).map((f) => line(f.after, "ins", f.name));
  return make("article", [make("div", [meta.join(" · ")], "meta"), ...before, ...after]);
}

const wordsOf = (row) => row.swaps.filter(([old]) => old).map(([old]) => old);
const swapsOf = (row) => row.swaps.map(([old, now]) => `${old || "(inserted)"} → ${now || "(deleted)"}`);

function ranking(id, keysOf) {
  const counts = new Map();
  for (const row of matching) {
    for (const key of new Set(keysOf(row))) {
      const both = JSON.stringify([key, row.label]);
      counts.set(both, (counts.get(both) ?? 0) + 1);
    }
  }
  const top = [...counts].sort((a, b) => b[1] - a[1]).slice(0, TOP).map(([both, count]) => {
    const [key, label] = JSON.parse(both), button = make("button", [key]);
    button.onclick = () => { picked = { key, label, keysOf }; filter(); };
    return make("tr", [button, label, String(count)].map((cell) => make("td", [cell])));
  });
  byId(id).replaceChildren(make("tr", ["", "Class", "Rows"].map((t) => make("th", [t]))), ...top);
}

function show() {
  const first = page * PAGE_SIZE, shown = matching.slice(first, first + PAGE_SIZE);
  byId("rows").replaceChildren(...shown.map(article));
  byId("count").textContent = shown.length
    ? `Rows ${first + 1} to ${first + shown.length} of ${matching.length}`
    : "No rows match";
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + PAGE_SIZE >= matching.length;
}

function filter() {
  const label = byId("label").value, status = byId("status").value;
  const words = byId("search").value.toLowerCase();
  const textOf = (row) => row.searched ??= row.fields
    .flatMap((f) => [f.before, f.after ?? []].map((pieces) => pieces.map((p) => p[0]).join("")))
    .join("\n").toLowerCase();
  matching = run.rows.filter((row) =>
    (!label || row.label === label) && (!status || row.status === status)
    && (!words || textOf(row).includes(words))
    && (!picked || (row.label === picked.label && picked.keysOf(row).includes(picked.key))));
  byId("clear").hidden = !picked;
  byId("clear").textContent = picked ? `✕ ${picked.key}` : "";
  page = 0;
  ranking("words", wordsOf);
  ranking("swaps", swapsOf);
  show();
}

// A plot with its two axes. `draw` gets a function that adds a shape, and the two scales.
function plot(title, [xName, x0, x1], [yName, y0, y1], draw) {
  const shape = (tag, attributes, text = "") => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    node.textContent = text;
    return node;
  };
  const svg = shape("svg", { viewBox: "0 0 300 190", role: "img", "aria-label": title });
  const add = (...parts) => svg.append(shape(...parts));
  const x = (v) => 45 + (245 * (v - x0)) / (x1 - x0), y = (v) => 155 - (145 * (v - y0)) / (y1 - y0);
  draw(add, x, y);
  add("line", { x1: 45, x2: 290, y1: 155, y2: 155 });
  add("line", { x1: 45, x2: 45, y1: 10, y2: 155 });
  for (const v of [x0, (x0 + x1) / 2, x1]) add("text", { x: x(v), y: 168, "text-anchor": "middle" }, v);
  for (const v of [y0, y1]) add("text", { x: 41, y: y(v) + 4, "text-anchor": "end" }, v);
  add("text", { x: 167, y: 185, "text-anchor": "middle" }, xName);
  add("text", { transform: "translate(14 82) rotate(-90)", "text-anchor": "middle" }, yName);
  return make("div", [make("h2", [title]), svg]);
}

function histogram(title, values, axis) {
  const [, low, high] = axis, width = (high - low) / BINS, counts = Array(BINS).fill(0);
  for (const v of values) counts[Math.max(0, Math.min(BINS - 1, Math.floor((v - low) / width)))]++;
  return plot(title, axis, ["rows", 0, Math.max(1, ...counts)], (add, x, y) =>
    counts.forEach((count, bin) => add("rect", {
      x: x(low + bin * width), y: y(count), width: x(low + width) - x(low) - 1, height: y(0) - y(count),
    })));
}

function plots() {
  const figures = run.rows.map((row) => row.figures).filter((f) => "cosine" in f);
  if (!figures.length) return [];
  const cosine = ["cosine of the explanations", -1, 1];
  const points = figures.filter((f) => "similarity" in f), step = Math.ceil(points.length / MAX_POINTS);
  const least = Math.floor(10 * points.reduce((low, f) => Math.min(low, f.similarity), 0.7)) / 10;
  return [
    histogram("Explanation similarity", figures.map((f) => f.cosine), cosine),
    histogram("Largest change of a score", figures.map((f) => f.l_infinity), ["L∞ distance", 0, 2]),
    plot(`Meaning against explanation${step > 1 ? ` (one row in ${step})` : ""}`, cosine,
      ["semantic similarity", least, 1], (add, x, y) => points.forEach((f, index) => {
        if (index % step === 0) add("circle", { cx: x(f.cosine), cy: y(f.similarity), r: 2.5 });
      })),
  ];
}

function openRun() {
  run = runs[byId("run").selectedIndex];
  picked = null;
  byId("title").textContent = run.task === "explanation" ? "Explanation audit" : "Counterfactuals";
  byId("signature").textContent = run.signatures.map((s) => s.replaceAll("|", "\n")).join("\n\n");
  byId("summary").replaceChildren(...run.summary.map(([name, value]) =>
    make("div", [make("dt", [name]), make("dd", [String(value)])])));
  for (const key of ["label", "status"]) {
    const values = [...new Set(run.rows.map((row) => row[key]))].filter(Boolean).sort();
    byId(key).replaceChildren(new Option("all", ""), ...values.map((v) => new Option(v, v)));
  }
  byId("plots").replaceChildren(...plots());
  filter();
}

byId("run").replaceChildren(...runs.map((each) => new Option(each.name)));
byId("run").onchange = openRun;
byId("label").onchange = byId("status").onchange = byId("search").oninput = filter;
byId("clear").onclick = () => { picked = null; filter(); };
byId("previous").onclick = () => { page--; show(); };
byId("next").onclick = () => { page++; show(); };
openRun();
