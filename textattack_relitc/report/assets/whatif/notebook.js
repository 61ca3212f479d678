// The view as an anywidget, whose requests go to the notebook's kernel.

function render({ model, el }) {
  const waiting = new Map(), view = Math.random().toString(36); // one widget may be shown in several cells
  let sent = 0;
  const receive = ({ id, answer }) => {
    waiting.get(id)?.(JSON.parse(answer));
    waiting.delete(id);
  };
  const ask = (action, request) => new Promise((resolve) => {
    const id = `${view} ${sent++}`;
    waiting.set(id, resolve);
    model.send({ id, action, request });
  });
  model.on("msg:custom", receive);
  // A notebook takes keys for its own shortcuts, and cannot see that one is typed into a shadow root.
  const host = el.appendChild(make("div", { "data-lm-suppress-shortcuts": true, onkeydown: (event) => event.stopPropagation() }));
  const root = host.attachShadow({ mode: "open" });
  root.append(make("style", {}, model.get("styles")));
  showWhatIf(root, ask);
  return () => model.off("msg:custom", receive);
}

export default { render };
