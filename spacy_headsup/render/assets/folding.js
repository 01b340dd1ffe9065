// Folding a node hides all below it, and squeezes its words' columns to the width of a summary.

const PLACES = ["x", "cx", "d", "data-box"];
const level = (node) => Number(node.getAttribute("aria-level"));
const isOpen = (node) => node.getAttribute("aria-expanded") === "true";
const drawn = new WeakMap();

// Return an attribute as it was before any folding.
function original(part, name) {
  if (!drawn.has(part)) drawn.set(part, {});
  return (drawn.get(part)[name] ??= part.getAttribute(name));
}

const leftOf = (node) => node.querySelector(".handle").getBoundingClientRect().left;

// Slide the tree, by scrolling and by margins, until the node is where it was.
function putBack(node, left) {
  const tree = node.closest("svg");
  const frame = tree.parentNode;
  const [before, after, sign] = isMirrored(tree) ? ["Right", "Left", -1] : ["Left", "Right", 1];
  tree.style.marginLeft = tree.style.marginRight = "";
  frame.scrollLeft = 0;
  const lack = sign * (left - leftOf(node));
  const spare = frame.clientWidth - tree.getBoundingClientRect().width;
  if (lack >= 1) tree.style[`margin${before}`] = `${lack}px`;
  else if (lack <= -1) tree.style[`margin${after}`] = `${Math.max(spare - lack, 0)}px`;
  frame.scrollLeft = sign * Math.max(-lack, 0);
}

function fold(node) {
  const left = leftOf(node);
  node.setAttribute("aria-expanded", !isOpen(node));
  const folded = [];
  let foldedAt = Infinity;
  for (const other of node.parentNode.children) {
    const isHidden = level(other) > foldedAt;
    other.classList.toggle("folded-away", isHidden);
    if (isHidden) continue;
    foldedAt = isOpen(other) ? Infinity : level(other);
    if (!isOpen(other)) folded.push(other);
  }
  const tree = node.closest("svg");
  tree.querySelectorAll(".summary, .summary-mark").forEach((summary) => summary.remove());
  tree.querySelectorAll(".words .folded-away").forEach((word) => word.classList.remove("folded-away"));
  squeeze(tree, folded.map((top) => summarise(tree, top)));
  putBack(node, left);
}

// Put a summary in place of a node's words, and return their columns and the room that it needs.
function summarise(tree, node) {
  const [left, width] = original(node, "data-box").split(" ").map(Number);
  const words = [...tree.querySelectorAll(".word")].slice(node.dataset.start, node.dataset.end);
  const texts = words.map((word) => word.textContent);
  const summary = words[0].cloneNode();
  summary.setAttribute("class", "summary");
  summary.setAttribute("x", left + width / 2);
  summary.textContent = (texts.length > 2 ? [texts[0], "…", texts.at(-1)] : texts).join(" ");
  words[0].parentNode.append(summary);
  let hidesMatch = false;
  for (let below = node.nextElementSibling; below && level(below) > level(node); below = below.nextElementSibling) {
    hidesMatch ||= below.querySelector(".found") !== null;
  }
  for (const word of words) {
    const [spot, tag] = [word.previousElementSibling, word.nextElementSibling];
    const hidden = [word, spot?.matches(".found") && spot, tag.matches(".tag") && tag];
    for (const part of hidden.filter(Boolean)) part.classList.add("folded-away");
    hidesMatch ||= Boolean(hidden[1]);
  }
  if (hidesMatch) {
    const [mark, length] = [tree.querySelector(".found").cloneNode(), summary.getComputedTextLength() + 6];
    const box = { x: left + (width - length) / 2, y: summary.getAttribute("y") - 16, width: length, height: 21 };
    for (const [name, value] of Object.entries({ ...box, class: "found summary-mark" })) mark.setAttribute(name, value);
    summary.before(mark);
  }
  const label = node.querySelector(".label")?.getComputedTextLength() ?? 0;
  return { left, width, room: Math.min(width, Math.max(summary.getComputedTextLength(), label) + 16) };
}

function squeeze(tree, folds) {
  const saved = (x, { left, width, room }) => Math.min(Math.max(x - left, 0), width) * (1 - room / width);
  const moved = (x) => Math.round(folds.reduce((rest, columns) => rest - saved(x, columns), Number(x)));
  const changes = {
    // A mark keeps its width, and its middle stays on that of its text.
    x: (x, part) => {
      const half = part.matches(".found") ? part.getAttribute("width") / 2 : 0;
      return moved(Number(x) + half) - half;
    },
    d: (path) => path.replace(/([MLH])(\d+)/g, (_, step, x) => step + moved(x)),
    "data-box": (box) => {
      const [left, width] = box.split(" ").map(Number);
      return `${moved(left)} ${moved(left + width) - moved(left)}`;
    },
  };
  for (const name of PLACES) {
    for (const part of tree.querySelectorAll(`[${name}]`)) {
      part.setAttribute(name, (changes[name] ?? moved)(original(part, name), part));
    }
  }
  const width = moved(original(tree, "width"));
  tree.style.setProperty("--unfolded", width / original(tree, "width"));
  tree.style.setProperty("--width", `${width}px`);
  tree.setAttribute("width", width);
  tree.setAttribute("viewBox", `0 0 ${width} ${tree.getAttribute("height")}`);
}
