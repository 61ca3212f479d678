// The what-if view. `ask(action, request)` reaches the models, in a server or in a notebook's kernel.

const POLL_MS = 120, TYPING_PAUSE_MS = 1000; // a longer pause begins a new step for Undo

/** A sandboxed frame has no storage, and the view works without. */
function remembered(key, value) {
  try {
    return value ? localStorage.setItem(key, JSON.stringify(value)) : JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

class WhatIfView {
  state = { text: [""], origin: null, estimates: null, pins: [], locked: [], explainer: "", target: "" };
  history = [];
  nodes = {};
  scores = null; // of the latest text that has been answered for
  search = null;
  picked = null;
  row = null;
  isScoring = false;
  typedAt = 0;

  constructor(about, ask) {
    this.about = about;
    this.ask = async (action, request) => {
      const answer = await ask(action, request).catch((error) => ({ error: `No answer came: ${error.message}` }));
      if (about.isPaid && "calls" in answer) this.draw("calls", `${counted(answer.calls, "request")} so far`);
      return answer;
    };
    this.key = `textattack-relitc ${about.key}`;
    Object.assign(this.state, { text: about.fields.map(() => "") }, remembered(this.key));
    if (!about.explainers.includes(this.state.explainer)) this.state.explainer = "";
  }

  /** An element that `draw` fills. */
  slot(name, selector = "div", attributes = {}) {
    return this.nodes[name] = make(selector, { "data-part": name, ...attributes });
  }

  /** A control that is made anew gets the focus back. */
  draw(name, ...children) {
    const node = this.nodes[name], active = node.getRootNode().activeElement;
    const focus = node.contains(active) && active.dataset.focus;
    node.replaceChildren();
    fill(node, {}, children);
    if (focus) [...node.querySelectorAll("[data-focus]")].find((own) => own.dataset.focus === focus)?.focus();
  }

  keep(changes) {
    remembered(this.key, Object.assign(this.state, changes));
  }

  element() {
    const { about, state } = this, button = (words, onclick, kind = "") => make(`button${kind}`, { onclick }, words);
    const menu = (title, key, first, choices, afterwards) => {
      const select = make("select", { onchange: () => { this.keep({ [key]: select.value }); afterwards?.(); } },
        ["", ...choices].map((value) => new Option(printable(value) || first, value)));
      select.value = state[key];
      return make("label", {}, title, select);
    };
    const node = make("main.what-if", {},
      make("header.toolbar", {}, make("h1", {}, "What if · ", namesOf(about.models)), this.slot("calls", "span.note")),
      make("section", {},
        about.rows > 0 && make("div.toolbar", {},
          button("Previous row", () => this.step(-1)), button("Next row", () => this.step(1)), this.slot("row", "span.note")),
        this.slot("fields"),
        make("div.toolbar", {},
          about.isPaid && button("Score", () => this.score(), ".main"),
          this.nodes.undo = button("Undo", () => this.undo()),
          button("Pin", () => this.pin()),
          this.nodes.pair = button("", () => this.setText(state.text.length > 1 ? [state.text[0]] : [state.text[0], ""])),
          menu("Explainer", "explainer", "default", about.explainers, () => this.follow()),
          menu("Target", "target", "the runner-up", about.labels)),
        this.slot("error", "p.caution", { role: "alert" }),
        this.slot("scores", "div.scores"),
        this.slot("word", "div.toolbar"),
        make("p.legend", {}, make("span.for", {}, "speaks for the label"), make("span.against", {}, "speaks against it"),
          make("span.note", {}, "Click a word to replace it or to lock it."))),
      make("section", {},
        make("div.toolbar", {},
          button("Find counterfactuals", () => this.start("counterfactuals"), ".main"),
          button("Keep the meaning", () => this.start("meaning")),
          button("Swap identity terms", () => this.start("identities")),
          button("Audit the explanation", () => this.start("audit")),
          this.nodes.cancel = fill(button("Cancel", () => this.cancel()), { hidden: "" }, [])),
        this.slot("results")),
      this.slot("pins", "section"));
    this.drawFields();
    this.drawPins();
    if (about.isPaid) this.draw("calls", "This model is asked only when you press a button.");
    if (about.rows && !state.text.join("")) this.step(1);
    else this.follow();
    return node;
  }

  drawFields() {
    const { text } = this.state, { fields } = this.about;
    const names = fields.length === text.length && text.length > 1 ? fields : ["Text", "Second text"];
    const field = (value, place) => make("label.input", {}, isolated(printable(names[place])), Object.assign(
      make("textarea", { dir: "auto", rows: 3, placeholder: "Type or paste a text", oninput: ({ target }) => this.typed(place, target.value) }),
      { value }));
    this.draw("fields", text.map(field));
    this.nodes.pair.textContent = text.length > 1 ? "One text" : "Add a second text";
    this.nodes.undo.setAttribute("aria-disabled", !this.history.length);
  }

  remember() {
    const { text, origin, estimates } = this.state;
    this.history.push({ text, origin, estimates });
    this.nodes.undo.setAttribute("aria-disabled", false);
  }

  typed(place, value) {
    if (Date.now() - this.typedAt > TYPING_PAUSE_MS) this.remember();
    this.typedAt = Date.now();
    this.keep({ text: this.state.text.with(place, value), estimates: null, origin: value ? this.state.origin : null });
    this.follow();
  }

  /** `origin` is the text that this one is an edit of. */
  setText(text, origin = null, estimates = null) {
    this.remember();
    this.restore({ text, origin, estimates });
  }

  restore(step) {
    this.typedAt = 0;
    this.keep(step);
    this.drawFields();
    this.follow();
  }

  undo() {
    if (this.history.length) this.restore(this.history.pop());
  }

  async step(by) {
    const { rows, wrong } = this.about, place = this.row = ((this.row ?? (by > 0 ? -1 : 0)) + by + rows) % rows;
    const { text, number, gold, error } = await this.ask("row", { place });
    if (error) return this.draw("error", error);
    if (place !== this.row) return;
    this.draw("row", `Row ${number}, ${whole(place + 1)} of ${whole(rows)}`, gold && [", gold label ", classOf(printable(gold))],
      wrong !== null && (place < wrong ? `. It is one of ${whole(wrong)} misclassified, which come first.` : "."));
    this.setText(text, text);
  }

  /** What the scores are of. Until they are of the present text, they are dimmed. */
  get question() {
    return JSON.stringify([this.state.text, this.state.explainer]);
  }

  follow() {
    this.picked = null;
    this.drawScores();
    if (!this.about.isPaid || !this.state.text.join("").trim()) this.score();
  }

  /** One request at a time, so that an old answer never follows a newer one. */
  async score() {
    if (this.isScoring) return;
    const { text, explainer } = this.state, { question } = this, length = text.join("").length;
    this.isScoring = true;
    const answer = !text.join("").trim() ? { results: [] }
      : length > 2 * this.about.mostCharacters ? { error: `The text is too long; the limit is ${whole(this.about.mostCharacters)} characters.` }
        : await this.ask("score", { text, explainer });
    this.isScoring = false;
    this.scores = { question, results: answer.results ?? [] };
    this.draw("error", question === this.question && answer.error);
    this.drawScores();
    if (question !== this.question && !this.about.isPaid) this.score();
  }

  drawScores() {
    const { models } = this.about, { locked } = this.state, isCurrent = this.scores?.question === this.question;
    const pick = (number, word) => {
      this.picked = isCurrent && this.picked?.number !== number ? { number, word } : null;
      this.drawScores();
    };
    const card = (result, place) =>
      scoreCard(result, models.length > 1 && models[place], place === 0 ? { picked: this.picked?.number, locked, pick } : null);
    this.nodes.scores.setAttribute("aria-busy", !isCurrent);
    this.draw("scores", this.scores?.results.map(card));
    const lock = (word) => () => {
      this.keep({ locked: locked.includes(word) ? locked.filter((other) => other !== word) : [...locked, word] });
      this.drawScores();
    };
    const word = this.picked?.word.toLowerCase();
    this.draw("word",
      word && [
        make("button", { "data-focus": "replace", onclick: () => this.start("replacements", this.picked.number) },
          "Replace “", isolated(printable(this.picked.word)), "”"),
        make("button", { "data-focus": "lock", onclick: lock(word) }, locked.includes(word) ? "Unlock it" : "Lock it"),
      ],
      locked.map((own) => make("button.chip", { title: "Unlock this word", onclick: lock(own) }, "Locked: ", isolated(printable(own)), " ✕")));
  }

  async start(kind, word) {
    const { text, explainer, target, locked } = this.state, keepMeaning = kind === "meaning";
    const search = this.search = { kind, results: [], isDone: false };
    this.drawSearch();
    const request = { kind: keepMeaning ? "counterfactuals" : kind, keepMeaning, text, explainer, target, locked, word };
    let answer = await this.ask("search", request);
    search.task = answer.task;
    while (!answer.error && !answer.isDone) {
      if (search.isCancelled) return this.ask("cancel", { task: search.task });
      answer = await this.ask("poll", { task: search.task });
      if (this.search !== search) return;
      if (!search.isCancelled && (answer.isDone || answer.results?.length > search.results.length)) {
        Object.assign(search, answer);
        this.drawSearch();
      }
      if (!answer.isDone) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    if (answer.error && this.search === search) this.drawSearch(Object.assign(search, { isDone: true, failure: answer.error }));
  }

  cancel() {
    Object.assign(this.search, { isDone: true, isCancelled: true });
    this.nodes.cancel.previousSibling.focus();
    this.drawSearch();
  }

  drawSearch() {
    this.nodes.cancel.hidden = this.search.isDone;
    const takeUp = ({ text, estimates }, first) => this.setText(text, first.text, estimates ?? null);
    this.draw("results", resultList(this.search, this.about.models, takeUp));
  }

  pin() {
    const { text, origin, estimates, pins } = this.state, others = pins.filter((pin) => String(pin.text) !== String(text));
    const label = this.scores?.question === this.question ? this.scores.results[0]?.label : null;
    if (text.join("").trim()) this.keep({ pins: [...others, { text, origin, estimates, label }] });
    this.drawPins();
  }

  drawPins() {
    const { pins } = this.state;
    const unpin = (pin) => () => {
      this.keep({ pins: pins.filter((other) => other !== pin) });
      this.drawPins();
    };
    const item = (pin, place) => make("li.toolbar", {},
      make("button.variant", { "data-focus": `pin ${place}`, onclick: () => this.setText(pin.text, pin.origin, pin.estimates) },
        make("span.edit", { dir: "auto" }, printable(pin.text.join(" ‖ "))), pin.label && classOf(printable(pin.label))),
      make("button", { "data-focus": `unpin ${place}`, "aria-label": "Unpin this text", onclick: unpin(pin) }, "✕"));
    this.nodes.pins.hidden = !pins.length;
    this.draw("pins", make("h2", {}, "Pinned"), make("ul.variants", {}, pins.map(item)),
      make("p.toolbar", {}, make("button", { "data-focus": "save", onclick: () => this.save() }, "Save as a file"),
        make("span.note", {}, "The commands report and replay read it.")));
  }

  async save() {
    const { file, error } = await this.ask("save", { pins: this.state.pins });
    this.draw("error", error);
    if (error) return;
    const href = URL.createObjectURL(new Blob([file], { type: "application/jsonl" }));
    make("a", { href, download: "pinned.jsonl" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

async function showWhatIf(parent, ask) {
  const about = await ask("start", {}).catch((error) => ({ error: error.message }));
  parent.append(about.error ? caution(about.error) : new WhatIfView(about, ask).element());
}
