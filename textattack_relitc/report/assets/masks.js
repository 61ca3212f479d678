// Obscene words, which stay masked until they are clicked. Masking leaves the letters out of the page.

const OBSCENE = overview.obscene.length > 0 && new RegExp(`(?<![a-z])(${overview.obscene.join("|")})(?![a-z])`, "i");

function mask(word) {
  const reveal = (event) => {
    if (event.type === "keydown" && !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    const shown = make("span.unmasked", { tabindex: -1 }, word);
    event.currentTarget.replaceWith(shown);
    shown.focus({ preventScroll: true });
  };
  const attributes = { role: "button", tabindex: 0, title: "Show this word", "aria-label": "Show a masked word" };
  return make("span.masked", { ...attributes, onclick: reveal, onkeydown: reveal }, word[0] + "•".repeat(word.length - 1));
}

function maskObscenities(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), found = [];
  while (OBSCENE && walker.nextNode()) {
    const node = walker.currentNode;
    if (OBSCENE.test(node.data) && !node.parentElement.closest("option, svg, .unmasked")) found.push(node);
  }
  for (const node of found) {
    node.replaceWith(...node.data.split(OBSCENE).map((part, place) => (place % 2 ? mask(part) : part)));
  }
}
