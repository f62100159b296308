// Taps on the picture fill in the points of whichever form is open.

const sketch = document.getElementById("sketch");
const wayOut = document.getElementById("way-out");
const advice = document.getElementById("way-out-advice");
let asked = 0;
const field = () => document.querySelector("details[open] [data-points]");

function show() {
  const points = field()?.value.match(/[\d.]+,[\d.]+/g) ?? [];
  sketch.firstChild.setAttribute("points", [...points, ...points.slice(0, 1)].join(" "));
  sketch.classList.toggle("drawing", Boolean(field()));
  showWayOut(field()?.form, points.length === 2);
}

// The server says which way an exit would lead, as it will when it is saved.
async function showWayOut(form, drawn) {
  const turn = ++asked;
  wayOut.setAttribute("visibility", "hidden");
  advice.textContent = "";
  if (!(drawn && form.dataset.wayOut)) return;
  const query = new URLSearchParams([...new FormData(form)].filter(([name]) => /ends|toward/.test(name)));
  const answer = await fetch(`${form.dataset.wayOut}?${query}`).then((response) => response.json()).catch(() => ({}));
  if (turn !== asked) return;
  advice.textContent = answer.advice ?? "";
  if (!answer.way_out) return;
  const [x1, y1, x2, y2] = answer.way_out.flat().map((share) => `${100 * share}%`);
  for (const [name, value] of Object.entries({ x1, y1, x2, y2 })) wayOut.firstChild.setAttribute(name, value);
  for (const [name, value] of Object.entries({ x: x2, y: y2 })) wayOut.lastChild.setAttribute(name, value);
  wayOut.setAttribute("visibility", "inherit");
}

sketch.addEventListener("click", ({ clientX, clientY }) => {
  if (!field()) return;
  const { left, top, width, height } = sketch.getBoundingClientRect();
  const point = [(clientX - left) / width, (clientY - top) / height].map((share) => (100 * share).toFixed(1)).join(",");
  const points = field().value.split(/\s+/).filter(Boolean);
  field().value = [...(points.length < field().dataset.points ? points : []), point].join(" ");
  show();
});
document.addEventListener("input", ({ target }) => /ends|toward|corners/.test(target.name) && show());
document.addEventListener("toggle", show, true);
show();
