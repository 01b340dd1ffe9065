"use strict";
// What the viewer, the editor and the app all do to a drawn tree.

const nodeOf = (event) => event.target.closest?.(".node");
const bringIntoView = (part, inline = "nearest") => part.scrollIntoView({ block: "nearest", inline });
const isMirrored = (tree) => tree.dataset.side === "rtl";
const forwardKey = (tree) => (isMirrored(tree) ? "ArrowLeft" : "ArrowRight");

// Scroll until a card is this far from the top. Cards take their real heights only once they are near.
let settling = 0;
function holdAt(card, top, frames = 10) {
  cancelAnimationFrame(settling);
  scrollBy(0, card.getBoundingClientRect().top - top);
  if (frames) settling = requestAnimationFrame(() => holdAt(card, top, frames - 1));
}

function unlightWords() {
  document.querySelectorAll(".lit").forEach((word) => word.classList.remove("lit"));
  document.querySelectorAll(".band").forEach((band) => band.remove());
}

// Light some words, in the tree and in the text above it.
function lightWords(tree, start, end) {
  const words = [...tree.querySelectorAll(".word")];
  const text = [...(tree.closest(".card")?.querySelectorAll(".text span") ?? [])];
  for (const row of text.length === words.length ? [words, text] : [words]) {
    row.slice(start, end).forEach((word) => word.classList.add("lit"));
  }
  const edges = [words[start], words[end - 1]].flatMap((word) => {
    const [left, width] = word.dataset.box.split(" ").map(Number);
    return [left, left + width];
  });
  const [x, y] = [Math.min(...edges), words[0].getAttribute("y") - 16];
  const band = document.createElementNS(tree.namespaceURI, "rect");
  const box = { class: "band", x, y, width: Math.max(...edges) - x, height: 23, rx: 5 };
  for (const [name, value] of Object.entries(box)) band.setAttribute(name, value);
  tree.prepend(band);
}
