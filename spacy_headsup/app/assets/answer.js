// Showing a page of the answer, and saving its table and its pictures.

const [answer, look] = [byId("answer"), byId("look")];
let shownJob = null;
let shownPage = 0;
let plotted = {};
let drawings = 0;

function lookQuery() {
  const { arcs, tags, plain, roof } = look.elements;
  return { ...plotted, arcs: arcs.checked, tags: tags.checked, plain: plain.checked, roof: roof.value };
}

function clearAnswer() {
  answer.replaceChildren();
  look.hidden = true;
  shownJob = null;
}

async function showAnswer(job, page) {
  const [mine, drawing] = [turn, ++drawings];
  const { view, show } = question();
  look.hidden = (view === "search" ? show : view) !== "trees";
  [shownJob, shownPage] = [job, page];
  byId("problem").textContent = "";
  const { html } = await callForJson("GET", `jobs/${job}/html`, { ...lookQuery(), page });
  if (mine !== turn || drawing !== drawings) return;
  const focused = answer.contains(document.activeElement) && document.activeElement.id;
  answer.innerHTML = html;
  answer.inert = false;
  for (const footer of answer.querySelectorAll("footer")) byId(footer.dataset.of).append(footer);
  showMatches(answer);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

async function save(name, path, query) {
  byId("problem").textContent = "";
  const file = await (await call("GET", `jobs/${shownJob}/${path}`, query)).blob();
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

answer.addEventListener("click", async ({ target }) => {
  const { page, tree, form, arcs, name } = target.dataset;
  if (target.id === "download") await save(name, "table");
  else if (tree) await save(name, `trees/${tree}`, { ...lookQuery(), form, arcs });
  else if (page) {
    const way = target.id.split("-")[0];
    await showAnswer(shownJob, Number(page));
    const buttons = [byId(`${way}-top`), ...answer.querySelectorAll(".pager button")];
    buttons.find((button) => !button.disabled).focus();
  }
});
answer.addEventListener("change", ({ target }) => {
  plotted = { plotted: target.value };
  showAnswer(shownJob, shownPage);
});
look.addEventListener("submit", (event) => event.preventDefault());
let typing = 0;
look.addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  const redraw = () => shownJob && showAnswer(shownJob, shownPage);
  if (target.name) typing = setTimeout(redraw, target.name === "roof" ? 400 : 0);
});
