// The box in which a label, a role, a tag or a word is typed, and the buttons that spare the typing.

const naming = byId("naming");
const box = naming.querySelector("input");
// The action that the box is for, with the selection that it had then.
let asked = null;

const hasTyping = () => asked !== null && box.value.trim() !== box.defaultValue;

// Each choice is what its button shows, and the text that it sets.
function cutsOf(word) {
  const cuts = [...new Intl.Segmenter().segment(word)].slice(1).map(({ index }) => [word.slice(0, index).replace(/_$/, ""), word.slice(index)]);
  return cuts.filter(([first, second]) => first && !second.startsWith("_")).map((cut) => [cut.join(" | "), cut.join(" ")]);
}

function question(name) {
  const { label = "", category = "", roles = [] } = sentence.nodes[chosen] ?? {};
  const named = (kind, ending = "") => state.names[kind].map((known) => [known, known + ending]);
  const shown = (known) => (/^XX?$/.test(known) ? "" : known);
  return {
    label: () => ["Label", shown(label), named("label", label.slice(category.length))],
    above: () => ["Label of the phrase above", "", named("label")],
    role: () => ["Role", roles.join(" "), [["No role", ""], ...named("role")]],
    tag: () => ["Tag", shown(sentence.tags[cursor]), named("tag")],
    words: () => ["Put a space where it splits", sentence.tokens[cursor], cutsOf(sentence.tokens[cursor])],
  }[name]();
}

function askFor(name) {
  if (name === "tag" || name === "words") select(cursor, cursor);
  const [caption, present, choices] = question(name);
  asked = { name, ...selection() };
  naming.querySelector("span").textContent = caption;
  byId("choices").replaceChildren(...choices.map(([textContent, value]) => make("button", { type: "button", dir: "auto", textContent, value })));
  naming.hidden = false;
  box.value = box.defaultValue = present;
  box.focus();
  if (name === "words") box.setSelectionRange(0, 0);
  else box.select();
  showSelection();
}

function closeBox() {
  [asked, naming.hidden] = [null, true];
  board.focus();
}

// Whatever the user does next, what they have typed is set first. If it is refused, the box keeps it.
async function setTyped() {
  if (!asked) return true;
  const [before, isMeant] = [state.revision, hasTyping() && (box.value.trim() || asked.name === "role")];
  const isSet = !isMeant || (await ask({ ...asked, text: box.value }));
  if (isSet || state.revision !== before) closeBox();
  else box.focus();
  return isSet;
}

function cancelTyped() {
  byId("problem").textContent = "";
  closeBox();
}

naming.addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(setTyped);
});
byId("cancel").addEventListener("click", () => inTurn(cancelTyped));
byId("choices").addEventListener("click", ({ target }) => {
  if (target.matches("button")) inTurn(() => ((box.value = target.value), setTyped()));
});
