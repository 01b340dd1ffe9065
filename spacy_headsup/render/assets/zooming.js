// The size of all drawings on the page, also of those that come later. zoom.html has the controls.

const ZOOMS = [0.35, 0.5, 0.7, 0.85, 1, 1.25, 1.6, 2];
const fit = document.getElementById("fit");
let zoom = 1;

function rescale() {
  for (const tree of document.querySelectorAll(".tree[style]")) tree.style.margin = "";
  document.body.classList.toggle("fitted", fit.checked);
  document.body.classList.toggle("zoomed", zoom !== 1);
  document.body.style.setProperty("--zoom", zoom);
  noteWidths();
  document.dispatchEvent(new Event("rescaled"));
}

// A style sheet cannot multiply an attribute.
function noteWidths() {
  if (zoom === 1) return;
  for (const drawing of document.querySelectorAll(':is(.tree, .arcs):not([style*="--width"])')) {
    drawing.style.setProperty("--width", `${drawing.getAttribute("width")}px`);
  }
}

// The first sentence that starts in view stays where it is. If none does, one fills the view.
function keepingPlace(change) {
  const all = [...document.querySelectorAll(".sentence:not([hidden])")];
  const box = (card) => card.getBoundingClientRect();
  const card = all.find((card) => box(card).top >= 0 && box(card).top < innerHeight) ??
    all.find((card) => box(card).top < 0 && box(card).bottom > 0);
  if (!card) return change();
  const [before, isAtTop] = [box(card), !scrollY];
  const frames = [...card.querySelectorAll(".scroll")].map((frame) => [frame, frame.scrollLeft / frame.scrollWidth]);
  change();
  for (const [frame, share] of frames) frame.scrollLeft = share * frame.scrollWidth;
  if (!isAtTop) holdAt(card, before.top < 0 ? (before.top * box(card).height) / before.height : before.top);
}

function setFitted(isFitted) {
  [fit.checked, zoom] = [isFitted, 1];
  keepingPlace(rescale);
}

function zoomBy(steps) {
  [fit.checked, zoom] = [false, ZOOMS[ZOOMS.indexOf(zoom) + steps] ?? zoom];
  keepingPlace(rescale);
}

fit.addEventListener("change", () => setFitted(fit.checked));
document.getElementById("zoom-out").addEventListener("click", () => zoomBy(-1));
document.getElementById("zoom-in").addEventListener("click", () => zoomBy(1));
new MutationObserver(noteWidths).observe(document.body, { childList: true, subtree: true });
