// Where a section's figures come from: the file, the classifier and the signature.

const sources = [...overview.checks, ...overview.findings, ...overview.comparisons, ...runs];
const withoutFingerprint = (model) => model.replace(/(@\w+)+$/, "");

/** A classifier's name, which keeps its fingerprint if another here has the same name. */
function modelName(model) {
  const name = withoutFingerprint(model), all = sources.flatMap((each) => [each.model, each.earlierModel]);
  return all.some((other) => other && other !== model && withoutFingerprint(other) === name) ? model : name;
}

/** A section's title, with its file's name if others of the `group` have the same title. */
const titleIn = (group, source, title) => [title, group.length > 1 && [": ", isolated(source.name)]];

function sourceNote({ name, model, earlierModel }, extent) {
  return note("From ", isolated(name), model && [", on ", isolated(modelName(model))], `, ${extent}.`,
    earlierModel && [" The earlier classifier was ", isolated(modelName(earlierModel)), "."]);
}

const signatureBlock = ({ name, signatures }) => [
  make("h4", {}, "Signature of ", isolated(name)),
  signatures.map((signature) => make("pre", {}, signature.replaceAll("|", "\n"))),
];

const signatureDetails = (source) => make("details", {}, make("summary", {}, "Settings"), signatureBlock(source));
