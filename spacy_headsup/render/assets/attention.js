const attention = document.getElementById("attention");
const shares = atob(attention.dataset.shares);
const radios = [...document.querySelectorAll("#ranking input")];

function showHead() {
  const radio = radios.find((other) => other.checked);
  const cells = attention.querySelectorAll("td");
  const words = [...attention.querySelectorAll("th span")].map((word) => word.textContent);
  cells.forEach((cell, index) => {
    const share = shares.charCodeAt(radio.value * cells.length + index) / 255;
    // The root keeps the many small shares visible.
    cell.style.setProperty("--heat", Math.sqrt(share).toFixed(2));
    const [row, column] = [Math.floor(index / words.length), index % words.length];
    cell.title = `${words[row]} → ${words[column]}: ${share.toFixed(2)}`;
  });
  const tree = document.querySelectorAll("template.head-tree")[radio.value];
  document.getElementById("head-tree").replaceChildren(tree.content.cloneNode(true));
  document.getElementById("chosen").textContent = radio.getAttribute("aria-label");
  const dot = document.querySelector("#curve circle");
  dot.setAttribute("cx", radio.dataset.x);
  dot.setAttribute("cy", radio.dataset.y);
}

const ranking = document.getElementById("ranking");
ranking.addEventListener("change", showHead);
ranking.addEventListener("keydown", (event) => {
  const row = event.target.closest("tr").querySelectorAll("input").length;
  const step = { ArrowUp: -row, ArrowDown: row }[event.key];
  if (!step) return;
  event.preventDefault();
  const next = radios[Number(event.target.value) + step];
  next?.focus();
  next?.click();
});
showHead();
// After Back, the browser puts back the chosen head without a change event.
for (const name of ["pageshow", "popstate"]) addEventListener(name, () => setTimeout(showHead));
