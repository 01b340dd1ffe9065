// The reader's place outlives a search, a reload and Back, and so do the search, the boxes and the head.

// A place is the first card in view, and how far it is from the top.
function placeNow() {
  const card = [...cards.children].find((child) => child.getBoundingClientRect().bottom > barBottom());
  return card && scrollY ? { id: card.id, top: card.getBoundingClientRect().top } : null;
}

function goTo(place) {
  cancelAnimationFrame(settling);
  const card = place && document.getElementById(place.id);
  card ? holdAt(card, place.top) : scrollToFirstCard();
}

let beforeSearch = null;
let isSearching = false;
search.addEventListener("input", () => {
  const wasSearching = isSearching;
  if (!wasSearching) beforeSearch = placeNow();
  isSearching = typed() !== "";
  filter();
  if (isSearching || wasSearching) goTo(isSearching ? null : beforeSearch);
});
worst?.addEventListener("change", () => {
  sort();
  goTo((beforeSearch = null));
});

function remember() {
  const boxes = { fit: fit.checked, zoom, worst: worst?.checked, head: document.querySelector("#ranking :checked")?.value };
  history.replaceState({ ...boxes, query: search.value, place: placeNow(), beforeSearch }, "");
}

function restore() {
  const kept = history.state;
  if (kept) {
    [fit.checked, zoom, search.value, beforeSearch] = [kept.fit, kept.zoom ?? 1, kept.query, kept.beforeSearch];
    document.querySelectorAll("#ranking input").forEach((radio) => (radio.checked ||= radio.value === kept.head));
    if (worst) worst.checked = kept.worst;
  }
  isSearching = typed() !== "";
  rescale(), sort(), filter();
  if (kept) kept.place ? goTo(kept.place) : scrollTo(0, 0);
  remember();
}

let pending = 0;
history.scrollRestoration = "manual";
addEventListener("scroll", () => (clearTimeout(pending), (pending = setTimeout(remember, 100))));
for (const name of ["input", "change", "click", "beforeunload"]) addEventListener(name, remember);
addEventListener("popstate", restore);
restore();
