// What this page knows of the server, and the NOT LIVE banner that says so.

export const SILENCE_MS = 7000;
const PROOF_MS = 3000; // the socket speaks every two seconds, each time after a look at the database

const faults = new Set();
let provedAt = -Infinity; // by the wall clock, which runs on while a phone sleeps

export const prove = (alive) => (provedAt = alive ? Date.now() : -Infinity);
export const provenAlive = () => navigator.onLine && Math.abs(Date.now() - provedAt) < PROOF_MS;

export async function answers() {
  try {
    // Without `keepalive`, Safari refuses a request while the next page is on its way.
    return (await fetch("/alive/", { keepalive: true, signal: AbortSignal.timeout(SILENCE_MS) })).status === 204;
  } catch {
    return false;
  }
}

export function notLive(fault, holds) {
  faults[holds ? "add" : "delete"](fault);
  document.getElementById("not-live").hidden = !faults.size;
}
