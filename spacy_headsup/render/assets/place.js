// The reader's place outlives a search, a reload and Back, and so do the search and the boxes.

// A place is the first card in view, and how far it is from the top.
function placeNow() {
  const card = [...cards.children].find((child) => child.getBoundingClientRect().bottom > barBottom());
  return card && scrollY ? { id: card.id, top: card.getBoundingClientRect().top } : null;
}

let settling = 0;
function goTo(place, frames = 10) {
  cancelAnimationFrame(settling);
  const card = place && document.getElementById(place.id);
  if (!card) return scrollToFirstCard();
  scrollBy(0, card.getBoundingClientRect().top - place.top);
  // The cards take their real heights only once they are near.
  if (frames) settling = requestAnimationFrame(() => goTo(place, frames - 1));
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
  const boxes = { fit: fit.checked, worst: worst?.checked };
  history.replaceState({ ...boxes, query: search.value, place: placeNow(), beforeSearch }, "");
}

function restore() {
  const kept = history.state;
  if (kept) {
    [fit.checked, search.value, beforeSearch] = [kept.fit, kept.query, kept.beforeSearch];
    if (worst) worst.checked = kept.worst;
  }
  isSearching = typed() !== "";
  shrink(), sort(), filter();
  if (kept) kept.place ? goTo(kept.place) : scrollTo(0, 0);
  remember();
}

let pending = 0;
history.scrollRestoration = "manual";
addEventListener("scroll", () => (clearTimeout(pending), (pending = setTimeout(remember, 100))));
for (const name of ["input", "change", "click", "beforeunload"]) addEventListener(name, remember);
addEventListener("popstate", restore);
restore();
