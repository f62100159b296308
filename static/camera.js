// The live picture, with a box on each person. A box opens their sighting, chooses them for an enrolment, or is plain.

const STALE_MS = 4000;
const views = document.getElementById("views");
const boxes = document.getElementById("boxes");
const mode = views.closest("[data-boxes]").dataset.boxes;
const chosen = new URLSearchParams(location.search).getAll("track");
const labels = new Map();
let staleTimer;

function box({ track, box: [left, top, right, bottom] }) {
  const link = document.getElementById(`box-${track}`) ?? document.createElement(mode === "plain" ? "div" : "a");
  Object.assign(link, { id: `box-${track}`, className: chosen.includes(track) ? "box chosen" : "box" });
  link.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  if (mode === "plain") return link;
  let caption = labels.get(track) ?? document.getElementById(`track-${track}`)?.dataset.label ?? "Unidentified";
  link.href = `/sightings/${track}/`;
  if (mode === "choose") {
    const toggled = chosen.includes(track) ? chosen.filter((id) => id !== track) : [...chosen, track];
    link.href = `?${new URLSearchParams(toggled.map((id) => ["track", id]))}`;
    caption = chosen.includes(track) ? "✓ Measuring" : "Tap to choose";
  }
  (link.firstChild ?? link.appendChild(document.createElement("span"))).textContent = caption;
  return link;
}

document.addEventListener("news", ({ detail: { results, preview } }) => {
  for (const [track, { label }] of Object.entries(results)) {
    labels.set(track, label);
    setTimeout(() => labels.get(track) === label && labels.delete(track), STALE_MS); // by then the page has it
  }
  if (!preview) return;
  document.getElementById("picture").src = `data:image/jpeg;base64,${preview.picture}`;
  document.getElementById("segmentation")?.setAttribute("src", `data:image/png;base64,${preview.segmentation}`);
  const wanted = preview.people.map(box);
  for (const link of [...boxes.children]) if (!wanted.includes(link)) link.remove();
  boxes.append(...wanted.filter((link) => !link.isConnected));
  const advice = document.getElementById("advice");
  const subject = preview.people.find(({ track }) => chosen.includes(track)) ?? preview.people[0];
  if (advice) advice.textContent = subject?.advice ?? "Stand 2 to 4 m from the camera";
  views.classList.remove("stale");
  clearTimeout(staleTimer);
  staleTimer = setTimeout(() => views.classList.add("stale"), STALE_MS);
});
