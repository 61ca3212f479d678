// The comparison of explainers: which leads on each metric, how surely, and all the figures.

const SIGNIFICANT = 0.05;
const METRICS = {
  shift_rate: { best: "Hardest to move", sign: -1, written: (value) => `shift rate ${percent(value)}` },
  comprehensiveness: {
    best: "Top words most needed",
    sign: 1,
    written: (value) => `comprehensiveness ${decimal(value)}`,
  },
  sufficiency: { best: "Top words most sufficient", sign: -1, written: (value) => `sufficiency ${decimal(value)}` },
};

/** Of the explainers that beat a random ranking, the best, and which others a paired test puts behind them all. */
function standing({ table: entries, tests, sound, favoured }, metric, attack) {
  const { sign } = METRICS[metric];
  const own = entries.filter((entry) => entry.attack === (attack ?? entries[0].attack) && entry[metric] !== null
    && sound.includes(entry.explainer) && !(attack !== null && favoured.includes(entry.explainer)));
  if (own.length < 2) return undefined;
  const value = sign * Math.max(...own.map((entry) => sign * entry[metric]));
  const leaders = own.filter((entry) => entry[metric] === value).map((entry) => entry.explainer);
  const differ = (...pair) => tests.some((test) => test.metric === metric && test.attack === attack
    && pair.includes(test.first) && pair.includes(test.second) && test.p_holm !== null && test.p_holm < SIGNIFICANT);
  const others = own.map((entry) => entry.explainer).filter((name) => !leaders.includes(name));
  const beaten = others.filter((name) => leaders.every((leader) => differ(leader, name)));
  return { metric, attack, value, leaders, beaten, unsure: others.filter((name) => !beaten.includes(name)) };
}

function standings(comparison) {
  const attacks = [...new Set(comparison.table.map((entry) => entry.attack))];
  const contests = [...attacks.map((attack) => ["shift_rate", attack]), ["comprehensiveness", null], ["sufficiency", null]];
  return contests.map((contest) => standing(comparison, ...contest)).filter(Boolean);
}

function standingItem({ metric, attack, value, leaders, beaten, unsure }) {
  const { best, written } = METRICS[metric];
  const sureness = [
    beaten.length > 0 && [" A paired test confirms the lead over ", namesOf(beaten), "."],
    unsure.length > 0 && [" The lead over ", namesOf(unsure), " may be chance."],
  ];
  return make("li", {}, best, attack !== null && [" by ", isolated(attack)], ": ",
    make("b", {}, beaten.length + unsure.length ? namesOf(leaders) : "all alike"), `, with ${written(value)}.`, sureness);
}

function comparisonLead({ table: entries, rows, sound }, found) {
  const explainers = new Set(entries.map((entry) => entry.explainer)), over = counted(rows.compared, "row");
  if (!sound.length) {
    return `On ${over}, no explainer is shown to beat a random ranking, so these rows cannot decide which to use.`;
  }
  if (sound.length === 1) {
    return [`On ${over}, `, explainers.size > 1 && "only ", namesOf(sound), " is shown to beat a random ranking."];
  }
  const sure = found.filter(({ beaten }) => beaten.length);
  if (!sure.length) {
    return [`On ${over}, `, namesOf(sound), " beat a random ranking, and no paired test puts the best of them ahead."];
  }
  const claim = ({ metric, attack, leaders, beaten }) => [
    namesOf(leaders), leaders.length > 1 ? " beat " : " beats ", namesOf(beaten),
    attack === null ? ` on ${metric}` : [" against the ", isolated(attack), " attack"],
  ];
  return [`On ${over}, `, joinedBy("; ", sure.map(claim)), "."];
}

/** A figure with its interval, in words and as a bar. */
function estimateCell(entry, key, written, axis, tone, p) {
  const [value, low, high] = ["", "_low", "_high"].map((end) => entry[key + end]);
  if (value === null) return note("Not measured");
  return [
    make("span.value", {}, written(value)), " ",
    low !== null && [make("span.note", {}, `${written(low)} to ${written(high)}`), intervalBar(value, [low, high], axis, tone)],
    p !== null && note(`${pValue(p)} against random`),
  ];
}

function robustnessTable({ table: entries, settings }) {
  const share = { low: 0, high: 1 }, { measure } = settings;
  const isSearched = entries.some((entry) => entry.shift_rate !== null);
  const line = (entry) => [
    [isolated(entry.explainer), note(isolated(entry.attack), " attack")],
    isSearched && [
      estimateCell(entry, "shift_rate", percent, share, "bad", entry.control_p),
      entry.inconclusive > 0 && note(`${counted(entry.inconclusive, "row")} with no edit or budget left count as unmoved`),
    ],
    [
      estimateCell(entry, "control_shift_rate", percent, share, "neutral", null),
      entry.noise !== null && note(`Two seeds alone shift it by ${decimal(entry.noise)}`),
    ],
  ].filter(Boolean);
  const headings = [
    "Explainer",
    isSearched && ["Shift rate", note(`The share of rows in which the search found an edit that keeps the label ` +
      `and takes the explanations' ${measure} past ${settings.threshold}. Lower is better.`)],
    ["Under random edits", note(isSearched ? "The same share, with random edits of the same size."
      : `The share of rows in which a random edit takes the explanations' ${measure} past ${settings.threshold}. ` +
        "Lower is better. No search was run.")],
  ];
  return wideTable(headings.filter(Boolean), entries.map(line));
}

function faithfulnessTable({ table: all }) {
  const entries = all.filter((entry) => entry.attack === all[0].attack);
  const ends = entries.flatMap((entry) => [entry.comprehensiveness_low, entry.sufficiency_low]);
  const axis = { low: Math.min(0, ...ends), high: 1 };
  const figure = (value, written) => (value === null ? note("Not defined") : make("span.value", {}, written(value)));
  const line = (entry) => [
    isolated(entry.explainer),
    ...["comprehensiveness", "sufficiency"].map((key) => estimateCell(entry, key, decimal, axis, "plain", entry[`${key}_p`])),
    figure(entry.agreement, decimal),
    figure(entry.seconds, (seconds) => String(Number(seconds.toPrecision(2)))),
  ];
  const chance = [
    "A random ranking",
    ...["comprehensiveness", "sufficiency"].map((key) => figure(entries[0][`random_${key}`], decimal)), "", "",
  ];
  return wideTable([
    "Explainer",
    ["Comprehensiveness", note("The fall in the label's probability without the top words. Higher is better.")],
    ["Sufficiency", note("The fall with only the top words left. Lower is better.")],
    ["Agreement", note("The mean rank correlation with the other explainers.")],
    ["Seconds", note("The median time of one explanation.")],
  ], [...entries.map(line), chance]);
}

function comparisonSection(comparison, _, group) {
  const found = standings(comparison), { compared, skipped, error } = comparison.rows;
  const explainers = new Set(comparison.table.map((entry) => entry.explainer));
  const unsound = [...explainers].filter((name) => !comparison.sound.includes(name));
  return sectionOn([comparison], comparison.name, titleIn(group, comparison, "Explainers compared"),
    make("p.lead", {}, comparisonLead(comparison, found)),
    sourceNote(comparison, `over the same ${counted(compared, "row")} for every figure`),
    skipped + error > 0 && caution(`Left out: ${counted(skipped, "skipped row")} and ${whole(error)} in error.`),
    unsound.length > 0 && comparison.sound.length > 0 &&
      caution("Not shown to beat a random ranking, and so left out of the standings: ", namesOf(unsound), "."),
    comparison.favoured.length > 0 &&
      caution("The plain cosine can hardly fall for ", namesOf(comparison.favoured), ", whose scores have no signs."),
    make("ul.standings", {}, found.map(standingItem)),
    robustnessTable(comparison),
    faithfulnessTable(comparison),
    note(`Ranges are 95% intervals. A lead is confirmed at p < ${SIGNIFICANT}, after Holm's correction.`),
    signatureDetails(comparison));
}
