// The words and the swaps that are edited most often. Both count within all the filters, and a
// click adds a filter, so an entry's count is the number of rows that a click on it leaves.

const FIRST_ENTRIES = 6, MORE_ENTRIES = 25, CLASSES_NAMED = 2;

/** For each key, the rows that have it. `eachKey` calls back with every key of one swap. */
function rowsByKey(rows, eachKey) {
  const found = new Map();
  for (const row of rows) {
    const add = (key) => {
      const own = found.get(key);
      if (!own) found.set(key, [row]);
      else if (own.at(-1) !== row) own.push(row);
    };
    for (const swap of row.swaps) eachKey(swap, add);
  }
  return found;
}

function classCounts(rows) {
  const counts = new Map();
  for (const { label } of rows) if (label !== null) counts.set(label, (counts.get(label) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]);
  const named = commonest.slice(0, CLASSES_NAMED)
    .map(([label, count]) => [isolated(label), counts.size > 1 && ` ${whole(count)}`]);
  return joinedBy(", ", [...named, counts.size > CLASSES_NAMED && `${counts.size - CLASSES_NAMED} more`]);
}

const rowsThatEdit = (side) => (word, rows) =>
  whole(rows.filter((row) => row.swaps.some((swap) => swap[side].includes(word))).length);

const LISTS = {
  words: {
    title: "Words edited most often",
    filter: "word",
    eachKey: (swap, add) => { swap.takenOut.forEach(add); swap.putIn.forEach(add); },
    name: isolated,
    columns: { "Taken out": rowsThatEdit("takenOut"), "Put in": rowsThatEdit("putIn") },
  },
  swaps: {
    title: "Commonest swaps",
    filter: "swap",
    eachKey: (swap, add) => add(swap.key),
    name: pickedSwap,
    columns: { "Class before": (_, rows) => classCounts(rows) },
  },
};

function rankedList(id, matching) {
  const { title, filter, eachKey, name, columns } = LISTS[id], picked = view[filter];
  const ranked = [...rowsByKey(matching, eachKey)].sort(([a, rowsA], [b, rowsB]) =>
    rowsB.length - rowsA.length || picked.includes(b) - picked.includes(a));
  const length = Math.max(FIRST_ENTRIES, parseInt(view[id], 10) || 0);
  const headings = [capitalised(filter), ...Object.keys(columns), "Rows"];
  const line = ([key, rows]) => [
    make("button.link", {
      "aria-pressed": picked.includes(key),
      "data-focus": `${filter} ${key}`,
      "data-fallback": id,
      onclick: () => changeFilters({ [filter]: toggled(picked, key) }),
    }, name(key)),
    ...Object.values(columns).map((cellOf) => make("span.note", {}, cellOf(key, rows))),
    whole(rows.length),
  ];
  const resize = (words, size) => make("button.link.screen-only", {
    "data-focus": `${id} ${words}`,
    "data-fallback": id,
    onclick: () => changeView({ [id]: size > FIRST_ENTRIES ? String(size) : "" }, { replace: true }),
  }, words);
  return make("div.panel.ranking", { id },
    make("h3", { tabindex: -1, "data-focus": id }, title),
    ranked.length ? table(headings, ranked.slice(0, length).map(line)) : note("None of these rows has an edit."),
    ranked.length > FIRST_ENTRIES && make("p.toolbar.note", {},
      make("span", {}, `${whole(Math.min(length, ranked.length))} of ${whole(ranked.length)}`),
      length < ranked.length && resize("Show more", length + Math.max(MORE_ENTRIES, length)),
      length > FIRST_ENTRIES && resize("Show fewer", FIRST_ENTRIES)));
}

const rankedLists = ({ matching }) => Object.keys(LISTS).map((id) => rankedList(id, matching));
