// Shows a pushed alert on a locked phone, and only then acknowledges it. It caches nothing.

async function show({ delivery, alert, title, detail, at }) {
  await self.registration.showNotification(title, {
    body: detail,
    icon: "/static/icon.png",
    tag: `alert-${alert}`,
    renotify: true,
    requireInteraction: true,
    timestamp: Date.parse(at),
    vibrate: [500, 200, 500, 200, 500],
    data: alert ? `/alerts/${alert}/` : "/duty/",
  });
  await fetch(`/acknowledge/${delivery}/`, { method: "POST" });
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("push", (event) => event.waitUntil(show(event.data.json())));
self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(self.clients.openWindow(event.notification.data));
});
