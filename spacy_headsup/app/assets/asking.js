// From the forms to a question, and waiting for its answer.

const [input, asking] = [byId("input"), byId("asking")];
const valuesOf = (form) => Object.fromEntries(new FormData(form));
const languageNames = new Intl.DisplayNames("en", { type: "language" });
const languageName = (code) => (code === "xx" ? "another language" : languageNames.of(code));
const HINTS = {
  trees: "Paste some text or add files, and the tree of each sentence appears here.",
  search: "Paste some text or add files, and search it for a construction.",
  measures: "Add some files to compare their syntactic complexity: clauses, T-units, depth and more.",
  clauses: "Paste some text or add files to list its clauses: who does what.",
};
// Each question has a turn, and the replies to an earlier one are dropped.
let turn = 0;
let isEnglish = true;

function question() {
  const given = valuesOf(input);
  const unused = given.source === "text" ? { column: "", encoding: "" } : { text: "" };
  const asked = valuesOf(asking);
  return { ...asked, pattern: asked.pattern.trim(), input: { ...given, ...unused } };
}

function arrange({ view, show, pattern, input: { source } } = question()) {
  for (const part of document.querySelectorAll("[data-source]")) part.hidden = part.dataset.source !== source;
  for (const part of document.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== view;
  byId("count-by").hidden = show !== "counts";
  for (const example of byId("examples").children) {
    example.value = example.title = example.dataset[isEnglish ? "english" : "other"];
    example.hidden = !example.value;
    example.setAttribute("aria-pressed", example.value === pattern);
  }
}

// Leave the question that is under way, and return the next one's turn.
function nextTurn() {
  for (const id of ["problem", "pattern-problem", "hint", "notes"]) byId(id).textContent = "";
  byId("working").hidden = byId("stopped").hidden = true;
  byId("answer").inert = true;
  shownJob = null;
  return ++turn;
}

function showProgress(doing, share) {
  const bar = byId("working").querySelector("progress");
  byId("doing").textContent = `${doing}…`;
  if (share) bar.value = share;
  else bar.removeAttribute("value");
  byId("working").hidden = false;
  clearAnswer();
}

function showAbout({ languages = [], files }) {
  const detected = !input.lang.value && languages.length;
  const names = languages.slice(0, 2).map(languageName).join(", ") + (languages[2] ? ", …" : "");
  input.lang.options[0].text = detected ? `Detected: ${names}` : "Detect";
  if (languages.length) isEnglish = languages[0] === "en";
  if (input.source.value === "files") listFiles(files);
  else if (languages.length && files["pasted.txt"].problem) addNote(`Left out: ${problemOf(files["pasted.txt"])}`);
  arrange();
}

function addNote(text) {
  byId("notes").append(Object.assign(document.createElement("li"), { textContent: reworded(text) }));
}

async function ask() {
  const [asked, mine] = [question(), nextTurn()];
  const { source, text } = asked.input;
  arrange(asked);
  const isEmpty = source === "text" ? !text.trim() : !stored.length;
  if (isEmpty || (asked.view === "search" && !asked.pattern)) {
    clearAnswer();
    if (!isEmpty) return;
    byId("hint").textContent = HINTS[asked.view];
    showAbout({});
    return call("DELETE", "jobs");
  }
  if (text.length > LIMITS.chars) {
    clearAnswer();
    throw new Error(`The box takes up to ${counted(LIMITS.chars, "character")}. Add a longer text as a file.`);
  }
  asked.input.text = text.toWellFormed();
  let job = await callForJson("POST", "jobs", {}, JSON.stringify(asked));
  while (mine === turn && job.state === "working") {
    showProgress(job.doing, job.share);
    job = await callForJson("GET", `jobs/${job.id}`);
  }
  if (mine !== turn) return;
  if (job.state === "stopped") return showStopped();
  byId("working").hidden = true;
  if (job.about.files || !job.isOfPattern) showAbout(job.about);
  job.notes.forEach(addNote);
  if (job.state === "done") return showAnswer(job.id, 0);
  clearAnswer();
  byId(job.isOfPattern ? "pattern-problem" : "problem").textContent = reworded(job.problem);
}

function showStopped() {
  const hadFocus = document.activeElement === byId("stop");
  nextTurn();
  clearAnswer();
  byId("stopped").hidden = false;
  if (hadFocus) byId("again").focus();
}

async function begin() {
  const options = LANGUAGES.map((code) => new Option(languageName(code), code));
  input.lang.options[0].after(...options.sort((one, other) => one.text.localeCompare(other.text)));
  arrange();
  const last = await fetchFiles();
  if (turn || input.text.value) return;
  const { input: given = {}, ...asked } = last ?? {};
  for (const [name, value] of Object.entries(given)) input.elements[name].value = value;
  for (const [name, value] of Object.entries(asked)) asking.elements[name].value = value;
  return ask();
}

for (const form of [input, asking]) {
  form.addEventListener("submit", (event) => (event.preventDefault(), ask()));
  // A box's own change comes as the focus leaves it, and would take away what is being clicked.
  form.addEventListener("change", ({ target }) => target.matches("[name=text], [name=pattern], #chooser") || ask());
}
input.text.addEventListener("input", (event) => /^insertFrom/.test(event.inputType) && ask());
input.text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) ask();
});
byId("sample").addEventListener("click", ({ target }) => {
  input.text.value = target.dataset.text;
  input.text.focus();
  ask();
});
byId("more").addEventListener("click", ({ target }) => {
  target.setAttribute("aria-expanded", !byId("settings").toggleAttribute("hidden"));
});
byId("examples").addEventListener("click", ({ target }) => {
  if (target.value) (asking.pattern.value = target.value), ask();
});
byId("stop").addEventListener("click", () => (showStopped(), call("DELETE", "jobs")));
byId("again").addEventListener("click", ask);
