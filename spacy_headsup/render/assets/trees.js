const level = (node) => Number(node.getAttribute("aria-level"));
const isOpen = (node) => node.getAttribute("aria-expanded") === "true";

// A tree's nodes are siblings, in preorder.
function* onwards(node, direction) {
  while ((node = node[direction])) yield node;
}

function unlight() {
  unlightWords();
  document.getElementById("status").textContent = "";
}

function light(node) {
  unlight();
  if (!node) return;
  lightWords(node.closest("svg"), Number(node.dataset.start), Number(node.dataset.end));
  document.getElementById("status").textContent = node.querySelector("title").textContent;
}

function neighbour(node, key) {
  if (key === "Home") return node.parentNode.firstElementChild;
  const isForward = key === "ArrowDown" || key === forwardKey(node.closest("svg"));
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
