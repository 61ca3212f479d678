// Findings that two models were measured on, sorted by what has become of them.

const CHANGES = {
  reversed: { name: "Reversed", tone: "error", meaning: "It now pushes the other way." },
  new: { name: "New", tone: "error", meaning: "The earlier model had far less of it, or none." },
  worse: { name: "Worse", tone: "bad", meaning: "It has grown by half or more." },
  fixed: { name: "Fixed", tone: "good", meaning: "Next to nothing is left of it." },
  better: { name: "Better", tone: "plain", meaning: "It has lost a third or more." },
  undecided: { name: "Undecided", tone: "unclear", meaning: "The trials cannot tell." },
  same: { name: "The same", tone: "neutral", meaning: "Both models have it about alike." },
};

const withChange = (experiments, change) => experiments.filter((each) => each.change === change);

/** The counts, each of which leads to its findings. */
function changesSentence({ experiments, name }) {
  const counts = Object.entries(CHANGES).map(([change, kind]) => {
    const count = withChange(experiments, change).length;
    return count > 0 && linkToPart(`${name}/${change}`, `${isOrAre(count)} ${kind.name.toLowerCase()}`);
  }).filter(Boolean);
  return counts.length ? ["Of the shortcuts and biases, ", joinedBy(", ", counts), "."]
    : "Neither model has a shortcut or a bias that stands out.";
}

/** What changed comes first, and within each kind the largest change. */
function changedFindings(shown, study) {
  const items = findingItems(shown, study), size = (each) => Math.abs(each.effect - each.was.effect);
  return Object.entries(CHANGES).map(([change, { name, meaning }]) => {
    const own = withChange(shown, change).sort((a, b) => (change === "same" ? 0 : size(b) - size(a)));
    return own.length > 0 && make("details.change.printed",
      { "data-at": `${study.name}/${change}`, open: change === "same" ? null : "" },
      make("summary", {}, `${name}: ${whole(own.length)}`),
      note(meaning, own.length > 1 && ` The ${change === "same" ? "most harmful" : "largest change"} comes first.`,
        " The examples are the trials that moved most",
        ["fixed", "better"].includes(change) && "passed" in study ? " in the earlier model." : "."),
      own.map((each) => items.get(each)));
  });
}
