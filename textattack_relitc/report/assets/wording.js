// Numbers and users' text as they are written on the page.

const whole = (value) => value.toLocaleString("en");
const counted = (count, noun, plural = `${noun}s`) => `${whole(count)} ${count === 1 ? noun : plural}`;
const isOrAre = (count) => `${whole(count)} ${count === 1 ? "is" : "are"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const withMinus = (text) => text.replace("-", "−");
const decimal = (value) => value === null ? "?"
  : withMinus(value.toFixed(Math.abs(value) < 10 ? 2 : 0).replace("-0.00", "0.00"));
const wordScore = (value) => withMinus(value && Math.abs(value) < 0.01 ? value.toPrecision(1) : value.toFixed(2));

const pValue = (p) => (p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`);

const namesOf = (names) => names.map((name, place) =>
  [place > 0 && (place < names.length - 1 ? ", " : " and "), isolated(name)]);

/** What a replay made of some earlier results, which `count` tallies by outcome. */
const replaySentence = (count) =>
  `${isOrAre(count("fixed"))} fixed, ${whole(count("remains"))} ${count("remains") === 1 ? "remains" : "remain"} ` +
  `and ${isOrAre(count("new"))} new.` +
  (count("lost") ? ` It now misses ${counted(count("lost"), "convincing edit")}.` : "") +
  `${count("undecided") ? ` ${isOrAre(count("undecided"))} undecided.` : ""}`;

/** A share as a percentage. Only all is 100%, and only none is 0%. */
function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  const isExtreme = (share > 0 && share < 0.01) || (share < 1 && share > 0.99);
  return `${(100 * share).toFixed(isExtreme ? 1 : 0)}%`;
}

/** An interval of shares, with as many decimals as it takes to tell its ends apart. */
function percentRange([low, high]) {
  const places = Math.min(3, Math.ceil(-Math.log10(50 * (high - low))));
  const written = places > 0 ? (end) => `${(100 * end).toFixed(places)}%` : percent;
  return `${written(low)} to ${written(high)}`;
}

/** As a search compares texts: in lower case, and with any kind of quotation mark as the plain one. */
const folded = (text) => text.toLowerCase().replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"');

/** Wilson's 95% interval for a share. */
function wilson(count, total) {
  const z = 1.959964, centre = count + z ** 2 / 2;
  const half = z * Math.sqrt((count * (total - count)) / total + z ** 2 / 4);
  const [low, high] = [centre - half, centre + half].map((end) => end / (total + z ** 2));
  return [count === 0 ? 0 : low, count === total ? 1 : high];
}

// Control characters but tabs and line ends, halves of surrogate pairs, and overrides of direction.
const UNSAFE = /\r(?!\n)|[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]/gu;

/** The text with what would be invisible, or would reorder its neighbours, written as an escape. */
function printable(text) {
  return text.replace(UNSAFE, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

const LETTER = /\p{L}/gu;
const RIGHT_TO_LEFT_LETTER =
  /(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/gu;

/** By most of the letters, since a Persian sentence may well begin with "iPhone". */
function directionOf(text) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  const rightToLeft = count(RIGHT_TO_LEFT_LETTER);
  return rightToLeft && 2 * rightToLeft >= count(LETTER) ? "rtl" : "ltr";
}

/** "old → new" in the direction of its words, with the arrow always pointing at the new one. */
function swapText(old, written) {
  const dir = directionOf(old + written);
  const side = (text) => (text ? isolated(text) : make("bdi.note", {}, "(nothing)"));
  const arrow = make("span.arrow", {}, dir === "rtl" ? " ← " : " → ");
  return make("span.swap", { dir }, side(old), arrow, side(written));
}

const classOf = (label, probability) =>
  [make("bdi.class", {}, label), typeof probability === "number" && ` ${percent(probability)}`];
