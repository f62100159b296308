// The live picture, with a labelled box on each person.

const STALE_MS = 4000;
const views = document.getElementById("views");
const boxes = document.getElementById("boxes");
const labels = new Map();
let staleTimer;

function box({ track, box: [left, top, right, bottom] }) {
  const link = document.getElementById(`box-${track}`) ?? document.createElement("a");
  Object.assign(link, { id: `box-${track}`, className: "box", href: `/sightings/${track}/` });
  link.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  const known = labels.get(track) ?? document.getElementById(`track-${track}`)?.dataset.label ?? "Unidentified";
  (link.firstChild ?? link.appendChild(document.createElement("span"))).textContent = known;
  return link;
}

document.addEventListener("news", ({ detail: { results, preview } }) => {
  for (const [track, label] of Object.entries(results)) {
    labels.set(track, label);
    setTimeout(() => labels.get(track) === label && labels.delete(track), STALE_MS); // by then the page has it
  }
  if (!preview) return;
  document.getElementById("picture").src = `data:image/jpeg;base64,${preview.picture}`;
  document.getElementById("segmentation").src = `data:image/png;base64,${preview.segmentation}`;
  const wanted = preview.people.map(box);
  for (const link of [...boxes.children]) if (!wanted.includes(link)) link.remove();
  boxes.append(...wanted.filter((link) => !link.isConnected));
  const advice = document.getElementById("advice");
  if (advice) advice.textContent = preview.people.length ? preview.people[0].advice : "Stand 2 to 4 m from the camera";
  views.classList.remove("stale");
  clearTimeout(staleTimer);
  staleTimer = setTimeout(() => views.classList.add("stale"), STALE_MS);
});
