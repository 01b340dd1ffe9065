// Adding, listing and removing the user's files.

// Pairs of a name and a size, as the server has them.
let stored = [];
// The files that were not taken, each with its cause.
const refused = new Map();
const megabytes = (bytes) => `${bytes / 1e6} MB`;
const problemOf = ({ problem, problems }) => reworded(problem) + (problems > 1 ? ` (And ${problems - 1} more.)` : "");

async function fetchFiles() {
  const state = await callForJson("GET", "state");
  stored = state.files;
  listFiles();
  return state.question;
}

function fileRow(name, note, isBad) {
  const row = document.createElement("li");
  const part = (tag, properties) => row.appendChild(Object.assign(document.createElement(tag), properties));
  part("bdi", { textContent: name });
  part("span", { textContent: note, className: isBad ? "problem" : "muted" });
  part("button", { type: "button", textContent: "Remove", value: name, ariaLabel: `Remove ${name}` });
  return row;
}

// `fates` has what the parser made of each file, once it has read them.
function listFiles(fates = {}) {
  const isDone = Object.values(fates).some((fate) => fate.sentences);
  const rows = [...refused].map(([name, cause]) => fileRow(name, `Not added: ${cause}`, true));
  for (const row of rows) row.className = "refused";
  for (const [name] of stored) {
    const fate = Object.hasOwn(fates, name) ? fates[name] : null;
    const size = fate?.sentences && `${fate.languages.map(languageName).join(", ")}, ${counted(fate.sentences, "sentence")}`;
    const problem = fate?.problem && `${size ? "A part is left out" : "Left out"}: ${problemOf(fate)}`;
    rows.push(fileRow(name, problem || size || (isDone ? "No text was read from it." : ""), problem));
  }
  const isBad = (row) => Number(Boolean(row.querySelector(".problem")));
  const focused = [...byId("files").children].findIndex((row) => row.contains(document.activeElement));
  byId("files").replaceChildren(...rows.sort((one, other) => isBad(other) - isBad(one)));
  if (focused >= 0) ((rows[focused] ?? rows.at(-1))?.lastChild ?? byId("choose")).focus();
  byId("file-count").hidden = !rows.length;
  byId("file-count").firstChild.textContent = counted(stored.length, "file");
  byId("drop").classList.toggle("used", rows.length > 0);
}

// One drop waits for the last, so that no file of either is lost.
let adding = Promise.resolve();
let stops = 0;
function addFiles(named) {
  input.source.value = "files";
  arrange();
  adding = adding.then(async () => upload(await named)).catch(complain);
}

async function upload(named) {
  const stopsBefore = stops;
  let room = LIMITS.totalBytes - stored.reduce((sum, [, size]) => sum + size, 0);
  nextTurn();
  refused.clear();
  for (const [at, [name, file]] of named.entries()) {
    if (stops > stopsBefore) break;
    showProgress(`Adding file ${at + 1} of ${named.length}`, at / named.length);
    try {
      if (file.size > LIMITS.fileBytes) throw new Error(`it is larger than ${megabytes(LIMITS.fileBytes)}. Split it.`);
      if (file.size > room) throw new Error(`the files may have ${megabytes(LIMITS.totalBytes)} in all.`);
      await call("PUT", "files", { name }, await file.arrayBuffer());
      room -= file.size;
    } catch (error) {
      refused.set(name, error.message);
    }
  }
  await fetchFiles();
  if (stops === stopsBefore) await ask();
}

// Return each file in a dropped file or folder, with its name below that folder.
async function filesIn(entry, name) {
  if (entry.isFile) return [[name, await new Promise((...ends) => entry.file(...ends))]];
  const [reader, found] = [entry.createReader(), []];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const child of some.filter((child) => !child.name.startsWith("."))) {
      found.push(...(await filesIn(child, name ? `${name}/${child.name}` : child.name)));
    }
  }
  return found;
}

const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
const showDragging = (isOver) => document.body.classList.toggle("dragging", isOver);
addEventListener("dragover", (event) => holdsFiles(event) && (event.preventDefault(), showDragging(true)));
addEventListener("dragleave", (event) => event.relatedTarget || showDragging(false));
addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  showDragging(false);
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry, items.length > 1 ? entry.name : "") : [[file.name, file]];
  });
  addFiles(Promise.all(found).then((lists) => lists.flat()));
});

async function removeFiles(query) {
  await call("DELETE", "files", query);
  await fetchFiles();
  await ask();
}

byId("stop").addEventListener("click", () => stops++);
byId("choose").addEventListener("click", () => byId("chooser").click());
byId("chooser").addEventListener("change", ({ target }) => {
  addFiles([...target.files].map((file) => [file.name, file]));
  target.value = "";
});
byId("files").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  if (!target.closest(".refused")) return removeFiles({ name: target.value });
  refused.delete(target.value);
  ask();
});
byId("clear").addEventListener("click", () => (refused.clear(), byId("choose").focus(), removeFiles({})));
