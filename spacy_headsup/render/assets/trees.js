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

const bringIntoView = (part, inline = "nearest") => part.scrollIntoView({ block: "nearest", inline });
const focusedNode = () => document.activeElement?.closest(".node");
document.addEventListener("pointerover", (event) => light(nodeOf(event) ?? focusedNode()));
document.addEventListener("focusout", unlight);
document.addEventListener("focusin", (event) => {
  const node = nodeOf(event);
  light(node);
  // One tab stop a tree.
  for (const other of node?.parentNode.children ?? []) other.tabIndex = other === node ? 0 : -1;
  if (node?.matches(":focus-visible")) bringIntoView(node.querySelector(".handle"));
});

// A finger cannot point, so its first tap on a node only shows the words.
let isFirstTap = false;
document.addEventListener("pointerdown", (event) => {
  isFirstTap = event.pointerType !== "mouse" && nodeOf(event) !== focusedNode();
});
document.addEventListener("click", (event) => {
  const node = nodeOf(event);
  if (!node) return;
  node.focus({ preventScroll: true });
  if (!isFirstTap) fold(node);
  isFirstTap = false;
  light(node);
});

const search = document.getElementById("search");
document.addEventListener("keydown", (event) => {
  const node = nodeOf(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && event.target !== search) search.focus({ preventScroll: true }), search.select();
  else if (node && ["Enter", " "].includes(event.key)) fold(node), light(node);
  else if (node && /^(Arrow|Home)/.test(event.key)) neighbour(node, event.key)?.focus({ preventScroll: true });
  else return;
  event.preventDefault();
});
