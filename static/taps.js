// A tap leaves the page only if the server is there to send the next one. The browser's error page would lose what was
// typed, and would never ring or recover.

import { answers, notLive, provenAlive } from "./server.js";

const WATCH_EVERY_MS = 2000;
const WATCHES = 30; // after a download the page stays, so the watch must end by itself
const SAME_TAP_MS = 5000;
const pause = () => new Promise((resolve) => setTimeout(resolve, WATCH_EVERY_MS));
const unanswered = document.getElementById("unanswered");

let latest = null;

/** Meanwhile the tapped button must stay as it was, and the tap's own effect, such as logging out, is no news. */
export const leaving = () => Boolean(latest && (latest.waiting || performance.now() - latest.at < WATCH_EVERY_MS));

async function leave(event, target, again) {
  if (latest?.resending) return;
  // The browser would drop the first tap's answer, and with it any new cookie.
  if (latest?.target === target && (latest.waiting || event.timeStamp - latest.at < SAME_TAP_MS)) return event.preventDefault();
  const tap = (latest = { target, at: event.timeStamp, waiting: !provenAlive() });
  unanswered.hidden = true;
  if (tap.waiting) {
    event.preventDefault();
    const alive = await answers();
    if (tap !== latest) return;
    if (!alive) return stay();
    Object.assign(tap, { waiting: false, resending: true, at: performance.now() });
    try {
      again();
    } finally {
      tap.resending = false;
    }
  }
  for (let watch = 0; watch < WATCHES && tap === latest; watch++) {
    await pause();
    if (!provenAlive() && !(await answers()) && tap === latest) return stay();
  }
}

async function stay() {
  window.stop();
  [latest, unanswered.hidden] = [null, false];
  notLive("tap", true);
  do await pause();
  while (!(await answers()));
  notLive("tap", false);
}

addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!event.defaultPrevented) leave(event, submitter ?? form, () => form.requestSubmit(submitter));
});
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([href^='#'], [download], [target])");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const { href, origin } = link;
  if (origin === location.origin) leave(event, href, () => location.assign(href));
});
addEventListener("input", () => latest && (latest.at = -Infinity)); // What is sent next is something else.
// A page that the browser kept for its Back button is out of date, and its forms have been used.
addEventListener("pageshow", async ({ persisted }) => {
  if (!persisted) return;
  if (await answers()) location.replace(location.pathname + location.search);
  else stay();
});
