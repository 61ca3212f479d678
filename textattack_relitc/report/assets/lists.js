// The words and the swaps that are edited most often. Both count within all the filters, and a
// click adds a filter, so an entry's count is the number of rows that a click on it leaves.

const FIRST_ENTRIES = 6, MORE_ENTRIES = 25, CLASSES_NAMED = 2;

/** For each key, the number of rows that have it. `eachKey` calls back with every key of one swap. */
function countsByKey(rows, eachKey) {
  const counts = new Map();
  for (const row of rows) {
    const seen = [];
    const add = (key) => {
      if (seen.includes(key)) return;
      seen.push(key);
      counts.set(key, (counts.get(key) ?? 0) + 1);
    };
    for (const swap of row.swaps) eachKey(swap, add);
  }
  return counts;
}

/** The `length` commonest of a list's entries, each as its filter's value and its rows. */
function commonest({ eachKey, valueOf }, rows, length, picked) {
  const counts = countsByKey(rows, eachKey);
  const least = Int32Array.from(counts.values()).sort().at(-length) ?? 0;
  const isPicked = (key) => picked.length > 0 && picked.includes(valueOf(key));
  const keys = [];
  counts.forEach((count, key) => count >= least && keys.push(key));
  keys.sort((a, b) => counts.get(b) - counts.get(a) || isPicked(b) - isPicked(a));
  const rowsByKey = new Map(keys.slice(0, length).map((key) => [key, new Set()]));
  for (const row of rows) {
    const add = (key) => rowsByKey.get(key)?.add(row);
    for (const swap of row.swaps) eachKey(swap, add);
  }
  return { total: counts.size, entries: [...rowsByKey].map(([key, own]) => [valueOf(key), [...own]]) };
}

function classCounts(rows) {
  const counts = new Map();
  for (const { label } of rows) if (label !== null) counts.set(label, (counts.get(label) ?? 0) + 1);
  const ranked = [...counts].sort((a, b) => b[1] - a[1]);
  const named = ranked.slice(0, CLASSES_NAMED)
    .map(([label, count]) => [isolated(label), counts.size > 1 && ` ${whole(count)}`]);
  return joinedBy(", ", [...named, counts.size > CLASSES_NAMED && `${counts.size - CLASSES_NAMED} more`]);
}

const rowsThatEdit = (edits) => (word, rows) =>
  whole(rows.filter((row) => row.swaps.some((swap) => edits(swap, word))).length);

const LISTS = {
  words: {
    title: "Words edited most often",
    filter: "word",
    eachKey: (swap, add) => {
      for (const word of swap.old.words) if (takesOut(swap, word)) add(word);
      for (const word of swap.written.words) if (putsIn(swap, word)) add(word);
    },
    valueOf: (word) => word,
    name: isolated,
    columns: { "Taken out": rowsThatEdit(takesOut), "Put in": rowsThatEdit(putsIn) },
  },
  swaps: {
    title: "Commonest swaps",
    filter: "swap",
    // A large run has very many different swaps, and numbers are far quicker to count than strings.
    eachKey: (swap, add) => add(swap.old.number * sides.length + swap.written.number),
    valueOf: (key) => sides[Math.floor(key / sides.length)].text + SWAP_SEPARATOR + sides[key % sides.length].text,
    name: pickedSwap,
    columns: { "Class before": (_, rows) => classCounts(rows) },
  },
};

function rankedList(id, matching) {
  const { title, filter, name, columns } = LISTS[id], picked = view[filter];
  const length = Math.max(FIRST_ENTRIES, parseInt(view[id], 10) || 0);
  const { total, entries } = commonest(LISTS[id], matching, length, picked);
  const headings = [capitalised(filter), ...Object.keys(columns), "Rows"];
  const line = ([key, rows]) => [
    make("button.link", {
      "aria-pressed": picked.includes(key),
      "data-focus": `${filter} ${key}`,
      "data-fallback": id,
      onclick: ({ detail: clicks }) => {
        if (clicks > 1) return; // the list has changed under the pointer since the first
        changeFilters({ [filter]: toggled(picked, key) });
        if (clicks) byId("count").scrollIntoView({ block: "start" });
      },
    }, name(key)),
    ...Object.values(columns).map((cellOf) => make("span.note", {}, cellOf(key, rows))),
    whole(rows.length),
  ];
  const resize = (words, size) => make("button.link.screen-only", {
    "data-focus": `${id} ${words}`,
    "data-follow": "1",
    "data-fallback": id,
    onclick: () => changeView({ [id]: size > FIRST_ENTRIES ? String(size) : "" }, { replace: true }),
  }, words);
  return make("div.panel.ranking", { id },
    make("h3", { tabindex: -1, "data-focus": id }, title),
    total ? table(headings, entries.map(line)) : note("None of these rows has an edit."),
    total > FIRST_ENTRIES && make("p.toolbar.note", {},
      make("span", {}, `${whole(entries.length)} of ${whole(total)}`),
      length < total && resize("Show more", length + Math.max(MORE_ENTRIES, length)),
      length > FIRST_ENTRIES && resize("Show fewer", FIRST_ENTRIES)));
}

const rankedLists = ({ matching }) => Object.keys(LISTS).map((id) => rankedList(id, matching));
