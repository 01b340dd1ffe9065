// The selection runs from the word where it began to the word where it ends, either way.

const byId = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const board = byId("board");
const frame = board.querySelector(".scroll");
const parts = (selector) => [...board.querySelectorAll(selector)];
let sentence = null;
let anchor = 0;
let cursor = 0;
// The index of the one selected node. It is -1 if the words are no phrase.
let chosen = -1;
let hasUserZoomed = false;

const nodesOver = (start, end) => [...sentence.nodes.keys()].filter((at) => sentence.nodes[at].start === start && sentence.nodes[at].end === end);

function selection() {
  const [start, end] = [Math.min(anchor, cursor), Math.max(anchor, cursor) + 1];
  return { start, end, level: Math.max(nodesOver(start, end).indexOf(chosen), 0) };
}

// Of several nodes over the same words, the innermost is selected unless a level is given.
function select(from, to, wanted = Infinity) {
  [anchor, cursor] = [from, to].map((at) => Math.min(Math.max(at, 0), sentence.tokens.length - 1));
  const { start, end } = selection();
  const over = nodesOver(start, end);
  chosen = over[wanted] ?? over.at(-1) ?? -1;
  parts(".node").forEach((node, at) => {
    node.classList.toggle("selected", at === chosen);
    const { start: first, end: after } = sentence.nodes[at];
    const holdsIt = first <= start && end <= after && (chosen < 0 || at < chosen);
    if (holdsIt && !isOpen(node)) fold(node);
  });
  unlightWords();
  lightWords(frame.firstElementChild, start, end);
  const words = make("bdi", { textContent: sentence.tokens.slice(start, end).join(" ") });
  byId("selected").replaceChildren("Selected: ", words, " · ", make("bdi", { textContent: sentence.nodes[chosen]?.label ?? "no phrase" }));
}

const selectAgain = () => select(anchor, cursor, selection().level);

function selectNode(at) {
  const { start, end } = sentence.nodes[at];
  select(start, end - 1, nodesOver(start, end).indexOf(at));
}

// If its words and its node do not both fit, the node wins.
function showSelection() {
  if (!sentence) return;
  const shown = [".text span", ".word"].map((row) => parts(row)[cursor]);
  for (const part of [...shown, parts(".handle")[chosen]]) if (part) bringIntoView(part);
}

function toggleFold() {
  if (chosen < 0) return;
  fold(parts(".node")[chosen]);
  selectAgain();
}

// A new tree shrinks to fit, as far as it can still be read.
function chooseZoom() {
  const [width, height] = ["width", "height"].map((side) => frame.firstElementChild.getAttribute(side));
  const room = Math.min(frame.offsetWidth / width, frame.offsetHeight / height);
  zoom = ZOOMS.findLast((step) => step <= Math.min(Math.max(room, 0.7), 1));
  rescale();
}

function draw(next, isSameSentence) {
  const place = ({ start, end, label }) => `${start} ${end} ${label}`;
  const folded = isSameSentence ? sentence.nodes.filter((_, at) => !isOpen(parts(".node")[at])).map(place) : [];
  const [wanted, { scrollLeft, scrollTop }] = [isSameSentence && selection().level, frame];
  sentence = next;
  board.hidden = document.querySelector("footer").hidden = !sentence;
  if (!sentence) return;
  const text = board.querySelector(".text");
  text.dir = frame.dir = sentence.side;
  text.replaceChildren(...sentence.tokens.flatMap((token, at) => [make("span", { textContent: token }), sentence.spaces[at] ? " " : ""]));
  for (const side of ["before", "after"]) {
    byId(side).hidden = !sentence[side];
    byId(side).querySelector("bdi").textContent = sentence[side];
  }
  byId("after").querySelector("span").textContent = sentence.has_rest ? "Cut off, and comes next:" : "After:";
  frame.innerHTML = sentence.svg; // The server has escaped all text in it.
  noteWidths();
  parts(".node").forEach((node, at) => {
    node.removeAttribute("tabindex");
    if (folded.includes(place(sentence.nodes[at]))) fold(node);
  });
  frame.firstElementChild.style.margin = "";
  if (isSameSentence) select(anchor, cursor, wanted), frame.scrollTo(scrollLeft, scrollTop);
  else select(0, 0), frame.scrollTo(0, 0);
  if (!isSameSentence && !hasUserZoomed) chooseZoom();
  showSelection();
}

function move({ key, shiftKey }) {
  const { start, end } = selection();
  if (key === "ArrowUp") {
    const above = sentence.nodes.findLastIndex((node, at) => node.start <= start && end <= node.end && (chosen < 0 || at < chosen));
    selectNode(Math.max(above, 0));
  } else if (key === "ArrowDown") {
    const below = sentence.nodes.findIndex((node, at) => start <= node.start && node.end <= end && at > chosen);
    below < 0 ? select(start, start) : selectNode(below);
  } else {
    const step = key === forwardKey(frame.firstElementChild) ? 1 : -1;
    const beside = shiftKey ? cursor + step : step > 0 ? end : start - 1;
    const to = { Home: 0, End: sentence.tokens.length }[key] ?? beside;
    select(shiftKey ? anchor : to, to);
  }
  showSelection();
}

// In the tree, a word's whole column counts, so a drag need not keep to the row.
function wordAt(row, { clientX, clientY }) {
  if (row === "text") return parts(".text span").indexOf(document.elementFromPoint(clientX, clientY));
  const { x } = new DOMPoint(clientX, clientY).matrixTransform(frame.firstElementChild.getScreenCTM().inverse());
  return parts(".word").findIndex((word) => {
    const [left, width] = word.dataset.box.split(" ").map(Number);
    return left <= x && x < left + width;
  });
}

// Nothing scrolls while the pointer selects, or other words would come under it.
let draggedRow = null;
board.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  const node = parts(".node").indexOf(nodeOf(event));
  draggedRow = event.target.matches(".text span") ? "text" : event.target.closest(".words") && "tree";
  const word = draggedRow ? wordAt(draggedRow, event) : -1;
  if (node >= 0) selectNode(node);
  else if (word >= 0) select(event.shiftKey ? anchor : word, word);
});
addEventListener("pointermove", (event) => {
  const word = draggedRow && event.buttons === 1 ? wordAt(draggedRow, event) : -1;
  if (word >= 0 && word !== cursor) select(anchor, word);
});
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (draggedRow = null));
document.addEventListener("rescaled", showSelection);
new ResizeObserver(() => draggedRow || showSelection()).observe(frame);
document.querySelector(".zoom").addEventListener("click", () => {
  hasUserZoomed = true;
  board.focus();
});
