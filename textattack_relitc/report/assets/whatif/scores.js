// One model's answer for the text: its probabilities, and the words, each of which can be picked.

const MOST_BARS = 6;

function probabilityBars({ label, probabilities }) {
  const all = Object.entries(probabilities);
  const shown = all.length > MOST_BARS ? all.sort((a, b) => b[1] - a[1]).slice(0, MOST_BARS) : all;
  const bar = ([name, share]) => make(name === label ? "li.given" : "li", {},
    isolated(printable(name)),
    make("span.track", { "aria-hidden": true }, make("span", { style: `width: ${100 * share}%` })),
    make("span.share", {}, percent(share)));
  return make("ul.bars", {}, shown.map(bar));
}

/** The arrow keys move among the words, so that all of them are one stop for the tab key. */
function moveAmongWords(event) {
  const words = [...event.currentTarget.querySelectorAll("[role=button]")], at = words.indexOf(event.target);
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (step) words[(at + step + words.length) % words.length].focus();
  else if (["Enter", " "].includes(event.key)) event.target.click();
  else return;
  event.preventDefault();
}

/** `choice` has the `picked` word's number, the `locked` words, and what to do on a `pick`. */
function scoredWords({ text, words }, choice) {
  const strongest = words.reduce((most, word) => Math.max(most, Math.abs(word.score)), 0) || 1;
  const fields = typeof text === "string" ? [[undefined, text]] : Object.entries(text);
  const line = ([name, own]) => {
    const offset = offsetsIn(own), pieces = [];
    let done = 0;
    words.forEach((word, number) => {
      if (word.field !== name) return;
      const [start, end] = word.span.map(offset), node = piece(own.slice(start, end), "span", word, strongest);
      const isLocked = choice?.locked.includes(word.word.toLowerCase());
      if (choice) {
        fill(node, {
          role: "button",
          tabindex: number === (choice.picked ?? 0) ? 0 : -1,
          "data-focus": `word ${number}`,
          "aria-pressed": number === choice.picked,
          "aria-label": `${word.word}, score ${wordScore(word.score)}${isLocked ? ", locked" : ""}`,
          onclick: () => choice.pick(number, word.word),
        }, []);
        node.classList.toggle("locked", isLocked);
      }
      pieces.push(printable(own.slice(done, start)), node);
      done = end;
    });
    return make("p.text", { dir: directionOf(own) }, pieces, printable(own.slice(done)));
  };
  return make("div.words", { onkeydown: moveAmongWords }, fields.map(line));
}

function scoreCard(result, model, choice) {
  return make("div.score", {},
    make("h3", {}, model && [isolated(model), ": "],
      result.label === null ? "No label" : classOf(printable(result.label), result.probability)),
    result.reason ? note(`${capitalised(result.reason)}.`) : [probabilityBars(result), scoredWords(result, choice)]);
}
