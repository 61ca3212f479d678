// Bars, histograms and scatter plots. Their colours are the tones of the style sheet.

const BINS = 20;
const FRAME = { width: 340, height: 200, left: 52, right: 328, top: 20, bottom: 160 };

const scale = ({ low, high }, from, to) => (value) =>
  from + ((to - from) * (Math.min(high, Math.max(low, value)) - low)) / (high - low);
const tickText = (value) => withMinus(whole(Number(value.toFixed(2))));

/** One bar split among `parts`, each with a name, a tone and a count. */
function stackedBar(parts) {
  const label = parts.map((part) => `${part.name}: ${whole(part.count)}`).join(", ");
  return make("div.stack", { role: "img", "aria-label": label }, parts.map((part) =>
    make(`span.${part.tone}`, { style: `flex-grow: ${part.count}`, title: part.name })));
}

/** A value and its interval on a track from `axis.low` to `axis.high`, with a line at zero. */
function intervalBar(value, [low, high], axis, tone) {
  const x = scale(axis, 4, 96), at = (each) => `${x(each)}%`;
  return shape("svg", { class: `interval ${tone}`, "aria-hidden": true },
    shape("line", { class: "grid", x1: "4%", x2: "96%", y1: 10, y2: 10 }),
    shape("line", { class: "axis", x1: at(0), x2: at(0), y1: 1, y2: 19 }),
    shape("line", { class: "range", x1: at(low), x2: at(high), y1: 10, y2: 10 }),
    shape("circle", { cx: at(value), cy: 10, r: 4.5 }));
}

/** Two axes with their thresholds, around the shapes that `draw` makes from the two scales. */
function chart(title, across, up, draw) {
  const { width, height, left, right, top, bottom } = FRAME;
  const x = scale(across, left, right), y = scale(up, bottom, top);
  const ticks = ({ low, high }, steps) =>
    Array.from({ length: steps + 1 }, (_, step) => low + ((high - low) * step) / steps);
  const text = (atX, atY, anchor, words) => shape("text", { x: atX, y: atY, "text-anchor": anchor }, words);
  const level = (name, value) => shape("line", { class: name, x1: left, x2: right, y1: y(value), y2: y(value) });
  return shape("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    ticks(up, 2).map((value) => [level("grid", value), text(left - 6, y(value) + 4, "end", tickText(value))]),
    ticks(across, 4).map((value) => text(x(value), bottom + 15, "middle", tickText(value))),
    draw(x, y),
    level("axis", up.low),
    across.thresholds.map((value) => [
      shape("line", { class: "threshold", x1: x(value), x2: x(value), y1: top - 4, y2: bottom }),
      text(Math.min(right - 32, x(value)), top - 8, "middle", `threshold ${withMinus(String(value))}`),
    ]),
    up.thresholds.map((value) =>
      [level("threshold", value), text(left + 4, y(value) - 4, "start", `least allowed ${value}`)]),
    text((left + right) / 2, height - 6, "middle", across.name),
    shape("text", { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, up.name));
}

/** Each of the `series` has a name, a tone and values. Their bars are stacked. */
function histogram(title, axis, series) {
  const width = (axis.high - axis.low) / BINS;
  const binOf = (value) => Math.max(0, Math.min(BINS - 1, Math.floor((value - axis.low) / width + 1e-9)));
  const totals = Array(BINS).fill(0), bars = [];
  for (const { name, tone, values } of series) {
    const counts = Array(BINS).fill(0);
    for (const value of values) counts[binOf(value)]++;
    counts.forEach((count, bin) => {
      if (count) bars.push({ name, tone, count, start: axis.low + bin * width, base: totals[bin] });
      totals[bin] += count;
    });
  }
  const tallest = Math.max(1, ...totals), step = 2 * 10 ** Math.max(0, String(tallest).length - 2);
  const up = { name: "rows", low: 0, high: step * Math.ceil(tallest / step), thresholds: [] };
  return chart(title, axis, up, (x, y) => bars.map(({ name, tone, count, start, base }) => {
    const box = {
      x: x(start) + 0.5,
      y: y(base + count),
      width: x(start + width) - x(start) - 1,
      height: y(base) - y(base + count),
    };
    const hint = `${name}: ${counted(count, "row")} from ${decimal(start)} to ${decimal(start + width)}`;
    return shape("rect", { class: tone, ...box }, shape("title", {}, hint));
  }));
}

/** Each of the `series` has a tone and points. Points that would cover each other are drawn once. */
function scatter(title, across, up, series) {
  return chart(title, across, up, (x, y) => series.map(({ tone, points }) => {
    const spots = new Map();
    for (const [a, b] of points) spots.set(Math.round(x(a) / 3) * 1000 + Math.round(y(b) / 3), [x(a), y(b)]);
    return [...spots.values()].map(([cx, cy]) => shape("circle", { class: tone, cx, cy, r: 3 }));
  }));
}
