// Taps on the picture fill in the points of whichever form is open.

const sketch = document.getElementById("sketch");
const field = () => document.querySelector("details[open] [data-points]");

function show() {
  const points = field()?.value.match(/[\d.]+,[\d.]+/g) ?? [];
  sketch.firstChild.setAttribute("points", [...points, ...points.slice(0, 1)].join(" "));
  sketch.classList.toggle("drawing", Boolean(field()));
}

sketch.addEventListener("click", ({ clientX, clientY }) => {
  if (!field()) return;
  const { left, top, width, height } = sketch.getBoundingClientRect();
  const point = [(clientX - left) / width, (clientY - top) / height].map((share) => (100 * share).toFixed(1)).join(",");
  const points = field().value.split(/\s+/).filter(Boolean);
  field().value = [...(points.length < field().dataset.points ? points : []), point].join(" ");
  show();
});
for (const change of ["input", "toggle"]) document.addEventListener(change, show, true);
show();
