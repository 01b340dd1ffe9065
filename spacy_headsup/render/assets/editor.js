const KEYS = {
  enter: "accept", s: "skip", b: "back", u: "undo", w: "work", "/": "list", n: "learn", "?": "help",
  p: "make", l: "label", r: "role", delete: "remove", backspace: "remove", t: "tag", x: "words", j: "join-words",
  c: "split", "<": "join-before", ",": "join-before", ">": "join-after", ".": "join-after",
  f: "fold", "-": "zoom-out", "+": "zoom-in", "=": "zoom-in", 0: "fit",
};
const PLACES_OF_SIGNS = { Comma: ",", Period: ".", Slash: "/" };
const MOVES_ON = ["accept", "skip", "back", "work", "open", "join-before"];
const GONE = "The program has stopped. Accepted trees are safe. Start it again, and open its new address.";
let state = null;

// Keys and clicks wait for the answer to those before them, so none is lost or taken for another.
const steps = [];
let isBusy = false;
async function inTurn(step) {
  steps.push(step);
  if (isBusy) return;
  isBusy = true;
  try {
    // What waits behind a refusal is dropped, or a tree could be accepted without its correction.
    while (steps.length && (await steps.shift()()) !== false);
  } finally {
    [isBusy, steps.length] = [false, 0];
  }
}

async function request(action) {
  const options = action && { method: "POST", body: JSON.stringify({ ...action, revision: state.revision }) };
  try {
    const answer = await (await fetch(`/state${location.search}`, options)).json();
    if (byId("problem").textContent === GONE) byId("problem").textContent = "";
    return answer;
  } catch {
    byId("problem").textContent = GONE;
  }
}

function show(next) {
  if (next.plot !== state?.plot) byId("plot").innerHTML = next.plot;
  state = next;
  const others = state.unsaved - state.is_changed;
  const unsaved = others ? `${others} ${others === 1 ? "tree is" : "trees are"} changed, not saved. See Your trees.` : "";
  for (const [id, text] of Object.entries({ progress: state.progress, note: state.note, learning: state.learning, unsaved })) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }
  byId("note").classList.toggle("changed", state.is_changed);
  for (const button of document.querySelectorAll(".action:not(#help)")) button.disabled = !(state.can[button.id] ?? state.sentence);
}

async function ask(action) {
  const next = await request(action);
  if (!next) return false;
  const isRedrawn = next.revision !== state?.revision;
  byId("problem").textContent = next.problem;
  show(next);
  if (isRedrawn) draw(next.sentence, Boolean(action && sentence && !next.problem && !MOVES_ON.includes(action.name)));
  return !next.problem;
}

// A tree is never swapped under the user's hands, so another tab's work shows at the next action.
async function askForNews() {
  const news = state && (await request());
  if (news) show({ ...state, learning: news.learning, plot: news.plot, can: { ...state.can, learn: news.can.learn } });
}

async function run(name) {
  if (!(await setTyped())) return false;
  if (byId(name).disabled) return;
  board.focus();
  if (name === "list") return openList();
  if (name === "help") return byId("helping").showModal();
  if (name === "fold") return toggleFold();
  if (byId(name).closest(".zoom")) return byId(name).click();
  if (name === "make" && chosen >= 0) return askFor("above");
  if (name === "make" && anchor === cursor) return askFor("label");
  if (name === "role" && chosen < 0) return ask({ name, ...selection() });
  if (["label", "role", "tag", "words"].includes(name)) return askFor(name);
  const action = { name, ...(sentence && selection()) };
  if (name === "join-words" && anchor === cursor) action.end += 1;
  const isDone = await ask(action);
  if (isDone && name === "join-words") select(action.start, action.start);
  return isDone;
}

function commandOf({ key, code, ctrlKey, metaKey }) {
  const typed = key.toLowerCase();
  // On a keyboard for another script, a key counts by its place.
  const meant = KEYS[typed] || /^[a-z]/.test(typed) ? typed : (PLACES_OF_SIGNS[code] ?? code.replace("Key", "").toLowerCase());
  return ctrlKey || metaKey ? meant === "z" && "undo" : KEYS[meant];
}

// Do to a box what the browser would have done, had the key not had to wait.
function typeLate(field, key) {
  if (key === "Enter") return field === box ? setTyped() : openFirstFound();
  const { selectionStart: start, selectionEnd: end } = field;
  const caret = { ArrowLeft: Math.max(start - 1, 0), ArrowRight: end + 1, Home: 0, End: field.value.length }[key];
  if (caret !== undefined) return field.setSelectionRange(caret, caret);
  if (key === "Backspace") field.setRangeText("", start === end ? Math.max(start - 1, 0) : start, end, "end");
  else if ([...key].length === 1) field.setRangeText(key, start, end, "end");
  field.dispatchEvent(new Event("input"));
}

const isMove = ({ key, ctrlKey, metaKey }) => /^(Arrow|Home|End)/.test(key) && !ctrlKey && !metaKey;
const openDialog = () => document.querySelector("dialog[open]");
const focusedField = () => [box, search].find((field) => field === document.activeElement);

async function press(event) {
  const { key } = event;
  if (key === "Escape") return openDialog() ? openDialog().close() : cancelTyped();
  if (listing.open && /^Arrow(Up|Down)/.test(key)) return moveInList(key);
  if (focusedField()) return typeLate(focusedField(), key);
  if (openDialog()) return key === "Enter" ? document.activeElement.click() : undefined;
  if (isMove(event)) return sentence ? (await setTyped()) && move(event) : undefined;
  if (commandOf(event) && !event.repeat) return run(commandOf(event));
}

function isOurs(event) {
  const { key, target } = event;
  if (event.altKey || event.isComposing || /^(Tab|F\d+)$/.test(key)) return false;
  if (event.ctrlKey || event.metaKey) return !focusedField() && !event.shiftKey && commandOf(event) === "undo";
  if (key === "Enter" && event.repeat) return event.preventDefault(), false;
  if (isBusy || key === "Escape" || (listing.open && /^Arrow(Up|Down)/.test(key))) return true;
  if (focusedField() || openDialog() || (key === "Enter" && target.matches("button"))) return false;
  return isMove(event) || Boolean(commandOf(event));
}

document.addEventListener("keydown", (event) => {
  if (!isOurs(event)) return;
  event.preventDefault();
  inTurn(() => press(event));
});
document.addEventListener("click", (event) => {
  const button = event.target.closest(".action");
  // The second half of a double click would accept a tree that nobody has seen.
  if (button?.id === "accept" && event.detail > 1) return;
  if (button) inTurn(() => run(button.id));
  else if (event.target.matches(".close, .close *")) openDialog().close();
  else if (asked && !naming.contains(event.target) && event.target.isConnected) inTurn(setTyped);
});
board.addEventListener("dblclick", (event) => {
  if (nodeOf(event) || event.target.matches(".tag")) inTurn(() => run(nodeOf(event) ? "label" : "tag"));
});
addEventListener("beforeunload", (event) => {
  if (hasTyping() || (state?.unsaved && byId("problem").textContent !== GONE)) event.preventDefault();
});

inTurn(() => ask().then(() => board.focus()));
setInterval(askForNews, 1500);
