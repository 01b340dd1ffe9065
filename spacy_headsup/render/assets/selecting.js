// The selection runs from the word where it began to the word where it ends, either way.

const byId = (id) => document.getElementById(id);
const board = byId("board");
let sentence = null;
let anchor = 0;
let cursor = 0;

const selection = () => ({ start: Math.min(anchor, cursor), end: Math.max(anchor, cursor) + 1 });

function selectedLabels() {
  const { start, end } = selection();
  return sentence.nodes.filter(([a, b]) => a === start && b === end).map(([, , label]) => label);
}

function select(from, to) {
  [anchor, cursor] = [from, to].map((at) => Math.min(Math.max(at, 0), sentence.tokens.length - 1));
  const [tree, { start, end }] = [board.querySelector(".tree"), selection()];
  unlightWords();
  lightWords(tree, start, end);
  for (const node of tree.querySelectorAll(".node")) {
    node.classList.toggle("selected", node.dataset.start == start && node.dataset.end == end);
  }
  bringIntoView(tree.querySelectorAll(".word")[cursor]);
  const words = document.createElement("bdi");
  words.textContent = sentence.tokens.slice(start, end).join(" ");
  byId("selected").replaceChildren("Selected: ", words, ` · ${selectedLabels().join(" ") || "no phrase"}`);
}

function draw(next) {
  const isSame = JSON.stringify(next?.tokens) === JSON.stringify(sentence?.tokens);
  sentence = next;
  board.hidden = byId("selected").hidden = !sentence;
  if (!sentence) return;
  const [text, scroll] = board.children;
  board.dir = sentence.side;
  text.replaceChildren(...sentence.tokens.flatMap((token, at) => [
    Object.assign(document.createElement("span"), { textContent: token }),
    sentence.spaces[at] ? " " : "",
  ]));
  scroll.innerHTML = sentence.svg; // The server has escaped all text in it.
  scroll.querySelectorAll(".node").forEach((node) => node.removeAttribute("tabindex"));
  if (isSame) select(anchor, cursor);
  else select(0, 0);
}

function move({ key, shiftKey }) {
  const { start, end } = selection();
  if (key === "ArrowUp" || key === "ArrowDown") {
    const others = sentence.nodes.filter(([a, b]) => b - a !== end - start);
    const above = others.findLast(([a, b]) => a <= start && end <= b) ?? [start, end];
    const below = others.find(([a, b]) => start <= a && b <= end) ?? [start, start + 1];
    const [first, after] = key === "ArrowUp" ? above : below;
    return select(first, after - 1);
  }
  const step = key === forwardKey(board.querySelector(".tree")) ? 1 : -1;
  const beside = shiftKey ? cursor + step : step > 0 ? end : start - 1;
  const to = { Home: 0, End: sentence.tokens.length }[key] ?? beside;
  select(shiftKey ? anchor : to, to);
}

function wordOf({ target }) {
  const word = target.matches(".tag") ? target.previousElementSibling : target;
  const rows = [".word", ".text span"].map((row) => [...board.querySelectorAll(row)].indexOf(word));
  return Math.max(...rows);
}

board.addEventListener("pointerdown", (event) => {
  const [node, word] = [nodeOf(event), wordOf(event)];
  if (node) select(Number(node.dataset.start), node.dataset.end - 1);
  else if (word >= 0) select(event.shiftKey ? anchor : word, word);
});
board.addEventListener("pointerover", (event) => {
  if (event.buttons === 1 && wordOf(event) >= 0) select(anchor, wordOf(event));
});
