// Search as you type, and sightings as they are pushed.

const STEADY_S = 10; // as on the server: someone still in view in one room does not jump to another
const WORDS = { confirmed: "Confirmed", probably: "Probably" };
const search = document.getElementById("search");
const plain = (text) => text.normalize("NFD").replace(/[\p{M}'’]/gu, "").toLowerCase();
let readAt = performance.now();

/** “4” finds 4, 4a and East 4, but not 14. */
const inBedroom = (word, bedroom) => [bedroom, ...bedroom.split(/[^\p{L}\d]+/u)].some((part) => part.startsWith(word));

function filter() {
  const words = plain(search.value).replace(/\b(bed)?room\s+(?=\S)/, "").split(/\s+/);
  const cards = [...document.querySelectorAll(".resident")];
  for (const card of cards) {
    const { room, bedroom } = card.dataset;
    const text = plain(`${card.querySelector("h2 a").textContent} ${room}`);
    card.hidden = !words.every((word) => text.includes(word) || inBedroom(word, plain(bedroom)));
  }
  document.getElementById("no-match").hidden = !cards.length || cards.some((card) => !card.hidden);
}

document.addEventListener("news", ({ detail: { results } }) => {
  const now = Number(document.getElementById("residents").dataset.now) + (performance.now() - readAt) / 1000;
  for (const { resident, room, certainty, seen_s: seen } of Object.values(results)) {
    const card = document.getElementById(`resident-${resident}`);
    if (!card || now - seen > STEADY_S) continue;
    if (seen - card.dataset.seen < (room === card.dataset.room ? 0 : STEADY_S)) continue;
    Object.assign(card.dataset, { room, seen });
    card.querySelector(".where").textContent = `${room}, just now`;
    Object.assign(card.querySelector(".certainty"), { className: `tag certainty ${certainty}`, textContent: WORDS[certainty] });
  }
});
document.addEventListener("reread", () => {
  readAt = performance.now();
  filter();
});
search.addEventListener("input", filter);
