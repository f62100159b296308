// Keeps a page live. The server pushes news; the page then rereads its `data-live` parts from the database's truth.

const SILENCE_MS = 7000;
const REREAD_AT_LEAST_MS = 3000; // ages and NOT WATCHED change with no news at all
const REREAD_AT_MOST_MS = 500;

let socket;
let heardAt = performance.now();
let readAt = performance.now();
let askedAt = 0;
let reading = false;
let changed = false;
let pressing = false;

function connect() {
  socket = new WebSocket(location.origin.replace("http", "ws") + document.body.dataset.socket);
  socket.openedAt = performance.now();
  socket.onmessage = (message) => {
    const news = JSON.parse(message.data);
    heardAt = performance.now();
    changed ||= news.changed;
    document.dispatchEvent(new CustomEvent("news", { detail: news }));
    tick();
  };
}

async function reread() {
  [reading, changed, askedAt] = [true, false, performance.now()];
  try {
    const response = await fetch(document.body.dataset.source, { signal: AbortSignal.timeout(SILENCE_MS) });
    if (response.redirected) return location.reload(); // logged out
    if (!response.ok) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    // Replacing a button between press and release would swallow the tap.
    if (pressing) return void (changed = true);
    for (const part of document.querySelectorAll("[data-live]")) update(part, fresh.getElementById(part.id));
    readAt = performance.now();
  } catch {
    // The missing read shows as NOT LIVE.
  } finally {
    reading = false;
  }
}

/** Children that have not changed stay in place, with their focus and their pictures. */
function update(part, fresh) {
  if (!fresh) return;
  const markup = (child) => child.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
  const old = new Map([...part.children].map((child) => [markup(child), child]));
  const wanted = [...fresh.children].map((child) => old.get(markup(child)) ?? child);
  const focused = part.contains(document.activeElement) && document.activeElement.outerHTML;
  for (const child of [...part.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, place) => part.children[place] === child || part.insertBefore(child, part.children[place] ?? null));
  if (focused && !part.contains(document.activeElement)) {
    [...part.querySelectorAll("a, button")].find((control) => control.outerHTML === focused)?.focus({ preventScroll: true });
  }
}

function tick() {
  const now = performance.now();
  document.getElementById("not-live").hidden = now - Math.min(heardAt, readAt) < SILENCE_MS;
  const dead = socket.readyState === WebSocket.CLOSED || now - Math.max(heardAt, socket.openedAt) > SILENCE_MS;
  if (dead && now - socket.openedAt > 1000) {
    socket.close();
    connect();
  }
  if (!reading && now - askedAt > (changed ? REREAD_AT_MOST_MS : REREAD_AT_LEAST_MS)) reread();
}

addEventListener("pointerdown", () => (pressing = true));
for (const end of ["pointerup", "pointercancel", "contextmenu", "blur"]) addEventListener(end, () => (pressing = false));
connect();
setInterval(tick, 250);
