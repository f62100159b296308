// Sounds each alert's rings, and tells the server that the desk can be heard.

const NOT_LIVE_EVERY_MS = 60_000;
const LOGGED_OUT_EVERY_MS = 20_000; // this does not mend itself
const DESK_EVERY_MS = 20_000;
const STARTING_MS = 1000; // a context takes a moment to start even where it is allowed

const audio = new AudioContext();
const warning = document.getElementById("no-sound");
const began = performance.now();
let notLiveAt = -Infinity;
let toldAt = -Infinity;
let readAt = began;

function ring(notes) {
  notes.forEach((hertz, place) => {
    const start = audio.currentTime + 0.28 * place;
    const [tone, volume] = [new OscillatorNode(audio, { frequency: hertz, type: "triangle" }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.8, start);
    volume.gain.exponentialRampToValueAtTime(0.01, start + 0.27);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.28);
  });
}

function ringWhatIsDue(now) {
  // Remembered for the tab, so that opening another page does not ring again.
  const rung = sessionStorage.getItem("rings")?.split(",") ?? [];
  const rings = document.getElementById("notices")?.dataset.rings ?? rung.join();
  sessionStorage.setItem("rings", rings);
  if (rings.split(",").some((each) => each && !rung.includes(each))) ring([880, 660, 880, 660, 880, 660, 880, 660]);
  const [notLive, loggedOut] = ["not-live", "logged-out"].map((id) => !document.getElementById(id).hidden);
  if ((notLive || loggedOut) && now - notLiveAt > (loggedOut ? LOGGED_OUT_EVERY_MS : NOT_LIVE_EVERY_MS)) {
    notLiveAt = now;
    ring([440, 330, 220, 440, 330, 220]);
  }
}

function tellServer(now) {
  const desk = document.getElementById("duty-state")?.dataset.desk;
  // A page that cannot read the alerts cannot sound them.
  if (!desk || now - toldAt < DESK_EVERY_MS || now - readAt > DESK_EVERY_MS) return;
  if (toldAt < 0 && document.getElementById("unreached")) ring([660, 880]); // the test, on going on duty
  toldAt = now;
  const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
  fetch(desk, { method: "POST", headers }).catch(() => {});
}

for (const moment of ["tick", "reread"]) {
  document.addEventListener(moment, () => {
    const [now, running] = [performance.now(), audio.state === "running"];
    if (moment === "reread") readAt = now;
    if (warning) warning.hidden = running || now - began < STARTING_MS;
    if (!running) return;
    ringWhatIsDue(now);
    tellServer(now);
  });
}
for (const gesture of ["click", "keyup"]) addEventListener(gesture, () => audio.resume());
