// Pointing at the nodes of any tree on the page, folding them, and walking them by keyboard.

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

document.addEventListener("keydown", (event) => {
  const node = nodeOf(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (node && ["Enter", " "].includes(event.key)) fold(node), light(node);
  else if (node && /^(Arrow|Home)/.test(event.key)) neighbour(node, event.key)?.focus({ preventScroll: true });
  else return;
  event.preventDefault();
});

// Scroll each wide drawing sideways to its first match, as it comes near.
const matchWatcher = new IntersectionObserver((seen) => {
  for (const { target: card } of seen.filter((entry) => entry.isIntersecting)) {
    matchWatcher.unobserve(card);
    for (const frame of card.querySelectorAll(".scroll")) {
      const mark = frame.querySelector(".found:not(.folded-away, .folded-away *)")?.getBoundingClientRect();
      const view = frame.getBoundingClientRect();
      if (mark && (mark.left < view.left || mark.right > view.right)) {
        frame.scrollLeft += (mark.left + mark.right - view.left - view.right) / 2;
      }
    }
  }
}, { rootMargin: "50%" });

function showMatches(container) {
  container.querySelectorAll(".sentence:has(.found)").forEach((card) => matchWatcher.observe(card));
}
document.addEventListener("rescaled", () => showMatches(document));
