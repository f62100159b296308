// Keeps a page live. The server pushes news; the page rereads its `data-live` parts from the database's truth.
// It sends other scripts the events "news", "reread" and "tick".

import { morph } from "./morph.js";

const SILENCE_MS = 7000;
const REREAD_AT_LEAST_MS = 5000; // ages and NOT WATCHED change with no news at all
const REREAD_AT_MOST_MS = 200;
const LONGEST_PRESS_MS = 1000;
const { socket: path, source, pace } = document.body.dataset;

let socket;
let heardAt = performance.now();
let askedAt = performance.now();
let unreadSince = null;
let pressedAt = -Infinity;
let reading = false;
let changed = false;

function connect() {
  socket = new WebSocket(location.origin.replace("http", "ws") + path);
  socket.openedAt = performance.now();
  socket.onopen = () => (changed = true); // It may have missed something.
  socket.onmessage = (message) => {
    const news = JSON.parse(message.data);
    heardAt = performance.now();
    changed ||= news.changed;
    document.dispatchEvent(new CustomEvent("news", { detail: news }));
    tick(); // Timers are slowed in a hidden tab, but messages are not.
  };
}

async function reread() {
  [reading, changed, askedAt] = [true, false, performance.now()];
  unreadSince ??= askedAt;
  try {
    const response = await fetch(source, { headers: { Reread: "1" }, signal: AbortSignal.timeout(SILENCE_MS) });
    if (response.redirected || [403, 404].includes(response.status)) return location.assign("/");
    if (!response.ok) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    unreadSince = null;
    // Moving a button between press and release would swallow the tap.
    if (performance.now() - pressedAt < LONGEST_PRESS_MS) return void (changed = true);
    for (const part of document.querySelectorAll("[data-live]")) morph(part, fresh.getElementById(part.id) ?? part);
    document.dispatchEvent(new Event("reread"));
  } catch {
    // The missing read shows as NOT LIVE.
  } finally {
    reading = false;
  }
}

function tick() {
  const now = performance.now();
  const unread = unreadSince !== null && now - unreadSince > SILENCE_MS / 2;
  document.getElementById("not-live").hidden = now - heardAt < SILENCE_MS && !unread;
  const dead = socket.readyState === WebSocket.CLOSED || now - Math.max(heardAt, socket.openedAt) > SILENCE_MS;
  if (dead && now - socket.openedAt > 1000) {
    socket.close();
    connect();
  }
  const every = changed ? REREAD_AT_MOST_MS : unreadSince === null ? Math.min(1000 * pace, REREAD_AT_LEAST_MS) : 1000;
  if (!reading && now - askedAt > every) reread();
  document.dispatchEvent(new Event("tick"));
}

addEventListener("pointerdown", () => (pressedAt = performance.now()));
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (pressedAt = -Infinity));
connect();
setInterval(tick, 200);
