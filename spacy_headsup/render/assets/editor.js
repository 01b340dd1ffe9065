const KEYS = {
  enter: "accept", s: "skip", b: "back", u: "undo", p: "make", delete: "remove", backspace: "remove",
  l: "label", t: "tag", n: "learn",
};
const MOVES_ON = ["accept", "skip", "back"];
const GONE = "The program has stopped. Accepted trees are safe. Start it again, and open its new address.";
const naming = byId("naming");
const box = naming.querySelector("input");
let state = null;
// Requests go one at a time, so that quick keys are all carried out, in order.
let queue = Promise.resolve();
let isMovingOn = false;

async function ask(action) {
  const body = action && JSON.stringify({ ...action, revision: state.revision });
  let next;
  try {
    next = await (await fetch(`/state${location.search}`, body && { method: "POST", body })).json();
  } catch {
    byId("problem").textContent = GONE;
    return false;
  }
  if (action || byId("problem").textContent === GONE) byId("problem").textContent = next.problem;
  // A tree is never swapped under the user's hands, so another tab's work shows at the next action.
  if (state && !action) next = { ...state, learning: next.learning, can: { ...state.can, learn: next.can.learn }, plot: next.plot };
  if (next.revision !== state?.revision) draw(next.sentence);
  if (next.plot !== state?.plot) byId("plot").innerHTML = next.plot;
  for (const id of ["progress", "note", "learning"]) {
    if (byId(id).textContent !== next[id]) byId(id).textContent = next[id];
  }
  for (const button of document.querySelectorAll("button")) button.disabled = !(next.can[button.id] ?? next.sentence);
  state = next;
  return !next.problem;
}

function send(name, more) {
  isMovingOn = MOVES_ON.includes(name);
  const action = { name, ...(sentence && selection()), ...more };
  // What waits behind a failed action is dropped, or a tree could be accepted without its correction.
  const turn = queue.then((isFine) => isFine !== false && ask(action));
  queue = turn;
  turn.then(() => {
    if (queue === turn) [queue, isMovingOn] = [Promise.resolve(), false];
  });
}

function askForName(name) {
  if (name === "tag") select(cursor, cursor);
  const present = name === "tag" ? [sentence.tags[cursor]] : selectedLabels();
  naming.dataset.name = name;
  naming.querySelector("span").textContent = name === "tag" ? "Tag" : "Labels, outermost first";
  byId("known").replaceChildren(...state[name].map((known) => new Option(known)));
  naming.hidden = false;
  box.value = present.filter((label) => !/^XX?$/.test(label)).join(" ");
  box.focus();
  box.select();
}

function run(name) {
  // Nobody has seen the next sentence yet, so a key that comes now cannot be meant for it.
  if (isMovingOn || !state || (byId(name).disabled && name !== "undo")) return;
  board.focus({ preventScroll: true });
  if (name === "label" || name === "tag") askForName(name);
  else if (name === "make" && anchor === cursor) askForName("label");
  else send(name);
}

naming.addEventListener("submit", (event) => {
  event.preventDefault();
  if (box.value.trim()) send(naming.dataset.name, { text: box.value });
  board.focus({ preventScroll: true });
});
box.addEventListener("blur", () => (naming.hidden = document.hasFocus()));
for (const button of document.querySelectorAll("button")) button.addEventListener("click", () => run(button.id));

document.addEventListener("keydown", (event) => {
  if (event.target === box) return void (event.key === "Escape" && board.focus({ preventScroll: true }));
  // On a keyboard for another script, a key counts by its place.
  const key = (/^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  const hasControl = event.ctrlKey || event.metaKey;
  const name = !event.shiftKey && (hasControl ? key === "z" && "undo" : KEYS[key]);
  if (event.altKey || (key === "enter" && event.target.matches("button"))) return;
  if (sentence && !hasControl && /^(Arrow|Home|End)/.test(event.key)) move(event);
  else if (!name) return;
  else if (!event.repeat) run(name);
  event.preventDefault();
});

ask().then(() => board.focus({ preventScroll: true }));
setInterval(() => ask(), 1500);
