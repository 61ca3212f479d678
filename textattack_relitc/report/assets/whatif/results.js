// What a search has found so far: other texts beside the user's, each of which can be taken up.

const SEARCHES = {
  counterfactuals: { title: "Counterfactuals", none: "No edit was found." },
  meaning: { title: "The same message with another verdict", none: "No edit was found." },
  replacements: { title: "Replacements", none: "No other word fits there." },
  identities: { title: "Other groups in the same text", none: "The text has no English word for a group of people." },
  audit: { title: "Audit of the explanation", none: "The explanation withstood a few misspellings. That is no proof that it is robust." },
};

function editedText(original, edits) {
  return original.map((field, place) => {
    const { text, written } = applyEdits(field, edits[place]);
    return make("span.field", { dir: directionOf(text) },
      passage({ text, marks: written, tag: "ins", withOld: true }, { isAbridged: true }));
  });
}

/** A model's label for an edit, and how far the first text's label has moved. */
function verdictOn({ label, probabilities }, before, model) {
  const change = probabilities[before.label] - before.probabilities[before.label];
  const moved = Math.abs(change) >= 0.005 && `${change < 0 ? "−" : "+"}${Math.abs(100 * change).toFixed(0)}`;
  return make("span.answer", {}, model && make("span.note", {}, isolated(model), " "),
    make(`span.badge.${label === before.label ? "neutral" : "bad"}`, {},
      classOf(printable(label ?? "no label"), probabilities[label])),
    moved && label === before.label && make("span.note", {}, ` ${moved} points`));
}

function estimateOf({ convincing, hole, garbled, same_meaning: same } = {}) {
  const flaw = garbled ? "garbled, " : hole ? "a hole in the classifier, " : "";
  return same !== undefined ? `same meaning ${percent(same)}` : convincing !== undefined && `${flaw}convincing ${percent(convincing)}`;
}

/** The explanation of a text, and of its misspelt twin. */
function auditedWords(original, { text, audit: [measure, value, words] }) {
  const names = [...new Set(words.map((word) => word.field))];
  const named = (fields) => (fields.length > 1 ? Object.fromEntries(fields.map((own, at) => [names[at], own])) : fields[0]);
  const after = words.filter((word) => word.edited_span)
    .map((word) => ({ field: word.field, span: word.edited_span, score: word.edited_score }));
  return [
    note(`The label stays and the explanation moves: the ${measure.replaceAll("-", " ")} of the two is ${decimal(value)}.`),
    scoredWords({ text: named(original), words }),
    scoredWords({ text: named(text), words: after }),
  ];
}

/** `search` has its `kind`, `results`, `isDone` and `failure`. Its first result is the text itself. */
function resultList(search, models, takeUp) {
  const [first, ...others] = search.results, { title, none } = SEARCHES[search.kind];
  const item = (each, place) => make("li", {},
    each.audit && auditedWords(first.text, each),
    make("button.variant", { "data-focus": `result ${place}`, title: "Go on from this text", onclick: () => takeUp(each, first) },
      make("span.edit", {}, editedText(first.text, each.edits)),
      make("span.answers", {},
        each.verdicts.map((verdict, at) => verdictOn(verdict, first.verdicts[at], models.length > 1 && models[at])),
        make("span.note", {}, estimateOf(each.estimates) || each.group))));
  const status = !search.isDone ? "Searching. The first search loads its models, which takes a while."
    : search.isCancelled ? "Cancelled." : !others.length && !search.failure ? none : "";
  return [
    make("h2", {}, title),
    first && make("ul.variants", {}, (search.kind === "identities" && others.length ? search.results : others).map(item)),
    search.failure && caution(search.failure),
    make("p.note", { role: "status" }, status),
  ];
}
