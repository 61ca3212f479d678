"use strict";
// Making elements. Users' text reaches the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  for (const child of present(children)) node.append(child);
  return node;
}

/** An element from "tag.class.class". Children may be nested in arrays; empty ones are skipped. */
function make(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function replaceContent(id, ...children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
}

/** Users' text within a sentence of ours, whose order a right-to-left word must not disturb. */
const isolated = (text) => make("bdi", {}, text);
const note = (...children) => make("p.note", {}, children);
const caution = (...children) => make("p.caution", {}, children);
const badge = ({ name, tone }) => make(`span.badge.${tone}`, {}, name);
const joinedBy = (separator, items) =>
  items.filter(Boolean).map((item, place) => (place ? [separator, item] : item));

const section = (title, ...children) =>
  make("section", {}, make("h2", { tabindex: -1 }, title), children);

/** A section about a file, or about several. Its address is `at`, and "In brief" names their models. */
function sectionOn(files, at, title, ...children) {
  return Object.assign(fill(section(title, children), { "data-at": at }, []), { files });
}

/** A table whose first cell in each row is that row's heading. It scrolls if it is too wide. */
function table(headings, rows) {
  const line = ([first, ...rest]) =>
    make("tr", {}, make("th", { scope: "row" }, first), rest.map((cell) => make("td", {}, cell)));
  const head = make("tr", {}, headings.map((heading) => make("th", { scope: "col" }, heading)));
  return make("div.scroller", {},
    make("table", {}, make("thead", {}, head), make("tbody", {}, rows.map(line))));
}

/** A table with columns of equal width, which scrolls sooner than squeeze them. */
function wideTable(headings, rows) {
  const node = table(headings, rows);
  node.classList.add("wide");
  node.style.setProperty("--columns", headings.length);
  return node;
}

/**
 * Redraw, and keep the keyboard's place. A control that is made anew has a lasting `data-focus`.
 * If it is gone, the focus goes to its `data-fallback`, or else to the heading of the rows.
 */
function keepingFocus(redraw) {
  const before = document.activeElement;
  redraw();
  if (!before || before.isConnected) return;
  const controls = [...document.querySelectorAll("[data-focus]:not(:disabled)")];
  const named = (name) => controls.find((control) => control.dataset.focus === name);
  const heir = named(before.dataset.focus) ?? named(before.dataset.fallback) ?? byId("count");
  heir.focus({ preventScroll: true });
  if (before.dataset.follow) heir.scrollIntoView({ block: "nearest" });
}
