// Shows a pushed alert on a locked phone, and only then acknowledges it. It caches nothing.

const QUIET = ["claimed", "resolved"];
const ACKNOWLEDGE_MS = 8000;

// Safari ends a subscription after a few pushes that show nothing or end in a rejection.
async function receive({ delivery, event, alert, title, detail, at }) {
  const page = alert ? `/alerts/${alert}/` : "/duty/";
  const loudness = QUIET.includes(event) ? { silent: true } : { requireInteraction: true, vibrate: [500, 200, 500, 200, 500] };
  // Read first, or two that came together would close each other.
  const older = await self.registration.getNotifications().catch(() => []);
  // Not every browser sounds for a notification that replaces another, so each is new, and the older are closed.
  await self.registration.showNotification(title, { body: detail, icon: "/static/icon.png", tag: delivery, timestamp: Date.parse(at), data: page, ...loudness });
  for (const shown of older) if (shown.data === page && shown.tag !== delivery) shown.close();
  try {
    await fetch(`/acknowledge/${delivery}/`, { method: "POST", signal: AbortSignal.timeout(ACKNOWLEDGE_MS) });
  } catch {
    // Off the home's Wi-Fi. The server shows the phone as not reachable.
  }
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("push", (event) => event.waitUntil(receive(event.data.json())));
self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(self.clients.openWindow(event.notification.data));
});
