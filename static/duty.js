// Subscribes this phone to Web Push, and hands the subscription to the server.

const form = document.getElementById("duty");

async function subscribe() {
  if (!("PushManager" in window)) throw new Error("This browser cannot ring. On an iPhone, add this site to the home screen and open it from there.");
  if ((await Notification.requestPermission()) !== "granted") throw new Error("Notifications are blocked. Allow them in this site's settings, and try again.");
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  // An old one may be dead, or made for another server's key.
  await (await pushManager.getSubscription())?.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: form.dataset.key });
}

document.getElementById("as-phone").addEventListener("click", async () => {
  try {
    form.elements.subscription.value = JSON.stringify(await subscribe());
    form.requestSubmit();
  } catch (error) {
    document.getElementById("push-fault").textContent = `This phone is NOT on duty. ${error.message}`;
  }
});
