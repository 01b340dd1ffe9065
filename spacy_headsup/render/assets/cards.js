// The search box and the order of the viewer's cards.

// Case, accents, the vowel marks of Hebrew and Arabic, and unseen characters do not count.
// Other marks make another letter, as in が, so they are joined to theirs again.
const OPTIONAL = /[\u0300-\u036f\u0640\p{Cf}]|(?=\p{Mn})[\u0590-\u06ff\u08d3-\u08ff]/gu;
// What a keyboard has, and the characters that print has in its place.
const TYPED_FOR = { "'": "’‘‚ʼʻ`´′׳", '"': "“”„«»″״", "-": "‐‑–—−־", ا: "ٱ", ي: "یى", ك: "ک", σ: "ς" };
for (let digit = 0; digit < 10; digit++) TYPED_FOR[digit] = String.fromCharCode(0x660 + digit, 0x6f0 + digit);
const KEYS = new Map(Object.entries(TYPED_FOR).flatMap(([key, others]) => [...others].map((other) => [other, key])));
const asTyped = (text) => text.replace(/[^a-z ]/gu, (character) => KEYS.get(character) ?? character);
const plain = (text) =>
  asTyped(asTyped(text).normalize("NFKD").replace(OPTIONAL, "").normalize("NFC").toLowerCase()).replaceAll("''", '"');

const search = document.getElementById("search");
const sentences = [...document.querySelectorAll(".sentence")].map((card) => {
  let text = "";
  const words = [...card.querySelector(".text").childNodes].map((part) => {
    const start = text.length;
    text += plain(part.textContent);
    return { part, start, end: text.length };
  });
  return { card, text, words: words.filter(({ part }) => part.classList) };
});

const typed = () => plain(search.value).trim().replace(/\s+/g, " ");

function filter() {
  const query = typed();
  document.querySelectorAll(".hit").forEach((word) => word.classList.remove("hit"));
  for (const { card, text, words } of sentences) {
    card.hidden = !text.includes(query);
    for (let at = text.indexOf(query); query && at >= 0; at = text.indexOf(query, at + 1)) {
      for (const { part, start, end } of words) {
        if (start < at + query.length && at < end) part.classList.add("hit");
      }
    }
  }
  const shown = sentences.filter(({ card }) => !card.hidden).length;
  const all = `${sentences.length} sentence${sentences.length === 1 ? "" : "s"}`;
  document.getElementById("count").textContent = query ? `${shown} of ${all}` : all;
}

const cards = document.getElementById("cards");
const worst = document.getElementById("worst");
const barBottom = () => search.form.getBoundingClientRect().bottom;

function scrollToFirstCard() {
  scrollBy(0, Math.min(cards.getBoundingClientRect().top - barBottom(), 0));
}

search.form.addEventListener("submit", (event) => {
  event.preventDefault();
  const card = cards.querySelector(".sentence:not([hidden])");
  if (!card) return;
  const isHit = [...card.querySelectorAll(".text span")].map((word) => word.matches(".hit"));
  const first = Math.max(isHit.indexOf(true), 0);
  const end = [...isHit, false].indexOf(false, first);
  const tree = card.querySelector(".tree");
  const nodes = [...tree.querySelectorAll(".node:not(.folded-away)")];
  const holds = ({ dataset }) => end > first && dataset.start <= first && end <= dataset.end;
  const smallest = nodes.findLast(holds) ?? nodes[0];
  smallest.focus({ preventScroll: true });
  const word = tree.querySelectorAll(".word")[first];
  bringIntoView(word.matches(".folded-away") ? smallest : word, "center");
});

function sort() {
  const badness = ({ card }) => (worst?.checked ? Number(card.dataset.f1) : 0);
  const sorted = [...sentences].sort((one, other) => badness(one) - badness(other));
  if (sorted.some(({ card }, at) => card !== cards.children[at])) {
    cards.append(...sorted.map(({ card }) => card));
  }
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // The bar sticks to the top only once the page has come that far.
  if (barBottom() > innerHeight) search.form.scrollIntoView();
  search.focus({ preventScroll: true });
  search.select();
});
