"use strict";

const nodeOf = (event) => event.target.closest?.(".node");
const level = (node) => Number(node.getAttribute("aria-level"));
const isOpen = (node) => node.getAttribute("aria-expanded") === "true";

// A tree's nodes are siblings, in preorder.
function* onwards(node, direction) {
  while ((node = node[direction])) yield node;
}

function unlight() {
  document.querySelectorAll(".lit").forEach((word) => word.classList.remove("lit"));
  document.querySelectorAll(".band").forEach((band) => band.remove());
  document.getElementById("status").textContent = "";
}

function light(node) {
  unlight();
  if (!node) return;
  const tree = node.closest("svg");
  const words = [...tree.querySelectorAll(".word")];
  const text = [...(node.closest(".sentence")?.querySelectorAll(".text span") ?? [])];
  for (const row of text.length === words.length ? [words, text] : [words]) {
    row.slice(node.dataset.start, node.dataset.end).forEach((word) => word.classList.add("lit"));
  }
  const [x, width] = node.dataset.box.split(" ");
  const band = document.createElementNS(tree.namespaceURI, "rect");
  const box = { class: "band", x, width, y: words[0].getAttribute("y") - 16, height: 23, rx: 5 };
  for (const [name, value] of Object.entries(box)) band.setAttribute(name, value);
  tree.prepend(band);
  document.getElementById("status").textContent = node.querySelector("title").textContent;
}

function fold(node) {
  node.setAttribute("aria-expanded", !isOpen(node));
  let foldedAt = Infinity;
  for (const other of node.parentNode.children) {
    const isHidden = level(other) > foldedAt;
    other.classList.toggle("folded-away", isHidden);
    if (!isHidden) foldedAt = isOpen(other) ? Infinity : level(other);
  }
}

function neighbour(node, key) {
  if (key === "Home") return node.parentNode.firstElementChild;
  const isMirrored = node.closest("svg").dataset.side === "rtl";
  const isForward = key === "ArrowDown" || key === (isMirrored ? "ArrowLeft" : "ArrowRight");
  const others = [...onwards(node, isForward ? "nextElementSibling" : "previousElementSibling")]
    .filter((other) => !other.classList.contains("folded-away"));
  if (key === "ArrowUp") return others.find((other) => level(other) < level(node));
  if (key === "ArrowDown") return others[0] && level(others[0]) > level(node) ? others[0] : null;
  return others.find((other) => level(other) === level(node));
}

const focusedNode = () => document.activeElement?.closest(".node");
document.addEventListener("pointerover", (event) => light(nodeOf(event) ?? focusedNode()));
document.addEventListener("focusout", unlight);
document.addEventListener("focusin", (event) => {
  const node = nodeOf(event);
  light(node);
  // One tab stop a tree.
  for (const other of node?.parentNode.children ?? []) other.tabIndex = other === node ? 0 : -1;
  if (node?.matches(":focus-visible")) {
    node.querySelector(".handle").scrollIntoView({ block: "nearest", inline: "nearest" });
  }
});
document.addEventListener("click", (event) => nodeOf(event) && fold(nodeOf(event)));

document.getElementById("fit").addEventListener("change", (event) => {
  document.body.classList.toggle("fitted", event.target.checked);
});

const search = document.getElementById("search");
document.addEventListener("keydown", (event) => {
  const node = nodeOf(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && event.target !== search) search.select(), search.focus();
  else if (node && ["Enter", " "].includes(event.key)) fold(node);
  else if (node && /^(Arrow|Home)/.test(event.key)) neighbour(node, event.key)?.focus({ preventScroll: true });
  else return;
  event.preventDefault();
});

// Case, accents and the kind of apostrophe do not count.
const plain = (text) =>
  text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replace(/’/g, "'").toLowerCase();
const sentences = [...document.querySelectorAll(".sentence")].map((card) => {
  let text = "";
  const words = [...card.querySelector(".text").childNodes].map((part) => {
    const start = text.length;
    text += plain(part.textContent);
    return { part, start, end: text.length };
  });
  return { card, text, words: words.filter(({ part }) => part.classList) };
});

function filter() {
  const query = plain(search.value).trim().replace(/\s+/g, " ");
  document.querySelectorAll(".hit").forEach((word) => word.classList.remove("hit"));
  for (const { card, text, words } of sentences) {
    card.hidden = !text.includes(query);
    for (let at = text.indexOf(query); query && at >= 0; at = text.indexOf(query, at + 1)) {
      for (const { part, start, end } of words) {
        if (start < at + query.length && at < end) part.classList.add("hit");
      }
    }
  }
  const shown = sentences.filter(({ card }) => !card.hidden).length;
  const all = `${sentences.length} sentence${sentences.length === 1 ? "" : "s"}`;
  document.getElementById("count").textContent = query ? `${shown} of ${all}` : all;
}
search.addEventListener("input", filter);
search.form.addEventListener("submit", (event) => {
  event.preventDefault();
  document.querySelector('.sentence:not([hidden]) .node[tabindex="0"]')?.focus();
});
filter();

