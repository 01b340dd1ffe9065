// The list of the trees that were accepted or changed.

const listing = byId("listing");
const search = byId("search");

function rowOf({ item, number, text, is_changed }) {
  const row = make("button", { type: "button", value: item });
  row.append(make("span", { className: "muted", textContent: number }), make("bdi", { textContent: text }));
  if (is_changed) row.append(make("span", { className: "changed", textContent: "Changed, not saved" }));
  return row;
}

async function findTrees() {
  const text = search.value;
  const found = await request({ name: "find", text });
  if (!found) return listing.close(), false;
  if (text !== search.value) return;
  byId("rows").replaceChildren(...found.rows.map(rowOf));
  const all = `${found.count.toLocaleString("en")} ${found.count === 1 ? "tree" : "trees"}`;
  byId("count").textContent = found.count > found.rows.length ? `The first ${found.rows.length} of ${all}` : all;
}

function openList() {
  listing.showModal();
  search.select();
  return findTrees();
}

function openTree(row) {
  if (!row) return;
  listing.close();
  return ask({ name: "open", item: row.value });
}

const openFirstFound = async () => (await findTrees()) ?? openTree(byId("rows").firstElementChild);

function moveInList(key) {
  const stops = [search, ...byId("rows").children];
  stops[stops.indexOf(document.activeElement) + (key === "ArrowDown" ? 1 : -1)]?.focus();
}

search.addEventListener("input", findTrees);
search.form.addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(openFirstFound);
});
byId("rows").addEventListener("click", ({ target }) => inTurn(() => openTree(target.closest("button"))));
