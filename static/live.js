// Keeps a page live. The server pushes news; the page rereads its `data-live` parts from the database's truth.
// It sends other scripts the events "news", "reread" and "tick".

import { morph } from "./morph.js";
import { SILENCE_MS, notLive, prove } from "./server.js";
import { leaving } from "./taps.js";

const REREAD_AT_LEAST_MS = 5000; // ages and NOT WATCHED change with no news at all
const REREAD_AT_MOST_MS = 200;
const ERROR_SHOWN_MS = 5000;
const LONGEST_PRESS_MS = 1000;
const { socket: path, source, pace } = document.body.dataset;
const onErrorPage = document.body.dataset.rights < 0;
const loggedOut = document.getElementById("logged-out");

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
  socket.onclose = ({ target }) => target === socket && prove(false);
  socket.onmessage = (message) => {
    if (!loggedOut.hidden) return;
    const news = JSON.parse(message.data);
    heardAt = performance.now();
    prove(true);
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
    if (!response.ok && ![403, 404].includes(response.status)) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    const gained = fresh.body.dataset.rights - document.body.dataset.rights;
    unreadSince = null;
    // Moving a button between press and release would swallow the tap.
    if (performance.now() - pressedAt < LONGEST_PRESS_MS || leaving()) return void (changed = true);
    if (gained < 0) return logOut(fresh.body.dataset.rights);
    if (!loggedOut.hidden && !gained) return;
    if (gained || response.redirected || !response.ok) return location.assign("/");
    for (const part of document.querySelectorAll("[data-live]")) morph(part, fresh.getElementById(part.id) ?? part);
    document.dispatchEvent(new Event("reread"));
  } catch {
    // The missing read shows as NOT LIVE.
  } finally {
    reading = false;
  }
}

/** It stays on this page, since a new one could make no sound until it was tapped. */
function logOut(rights) {
  document.body.dataset.rights = rights;
  for (const part of document.querySelectorAll("main, nav, .account")) part.replaceChildren();
  loggedOut.hidden = false;
}

function tick() {
  const now = performance.now();
  const unread = unreadSince !== null && now - unreadSince > SILENCE_MS / 2;
  notLive("silence", unread || (now - heardAt > SILENCE_MS && loggedOut.hidden));
  const dead = socket.readyState === WebSocket.CLOSED || now - Math.max(heardAt, socket.openedAt) > SILENCE_MS;
  if (dead && loggedOut.hidden && now - socket.openedAt > 1000) {
    socket.close();
    connect();
  }
  const every = changed ? REREAD_AT_MOST_MS : unreadSince === null ? Math.min(1000 * pace, REREAD_AT_LEAST_MS) : 1000;
  if (!reading && !leaving() && now - askedAt > (onErrorPage ? ERROR_SHOWN_MS : every)) reread();
  document.dispatchEvent(new Event("tick"));
}

addEventListener("pointerdown", () => (pressedAt = performance.now()));
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (pressedAt = -Infinity));
notLive("error page", onErrorPage);
prove(!onErrorPage); // This page has just come.
connect();
setInterval(tick, 200);
