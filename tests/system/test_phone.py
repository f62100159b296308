"""From a phone's browser, over `--network`, through a push service and back to its screen.

Chromium's own push service is on the internet. A local one stands in, and the test hands its messages to the browser.
"""

import json
import os
import subprocess
from uuid import uuid4

from benchmarks.sites import running
from capture.messages import ExitCrossed
from tests.local_servers import Phone, own_authority, web_server
from tests.needs import need
from tests.support import eventually
from tests.system.driving import PASSWORD, Person, add_camera, box, deliver, log_in

ONLY_THE_LOCAL_SERVICE = """
from django.conf import Settings
def load(self, module, load=Settings.__init__):
    load(self, module)
    self.PUSH_SERVICES = (".localhost",)
Settings.__init__ = load
"""
SUBSCRIBES = """
PushManager.prototype.subscribe = async ({applicationServerKey}) => (localStorage.serverKey = applicationServerKey, %s);
"""
SHOWN = """navigator.serviceWorker.ready.then((worker) => worker.getNotifications())
    .then((all) => all.map((each) => [each.title, !!each.silent]))"""
LEFT = "Someone left by a door of Hall"


def test_an_exit_reaches_a_phone_and_a_claim_quietens_it(browsers, tmp_path, monkeypatch):
    certutil, (authority, certificate) = need("certutil"), own_authority(tmp_path)
    (tmp_path / "sitecustomize.py").write_text(ONLY_THE_LOCAL_SERVICE)
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    env = {"REIDWEB_WORKERS": "1", "PYTHONPATH": path, "SSL_CERT_FILE": str(authority)}
    with web_server(certificate) as service, running(tmp_path / "data", "up", "--network=localhost", env=env) as site:
        own = site.folder.authority.with_name("localhost.crt")
        (store := tmp_path / ".pki" / "nssdb").mkdir(parents=True)
        trusted = ["-A", "-n", "reidweb", "-t", "C,,", "-i", own]
        subprocess.run([certutil, "-d", f"sql:{store}", *trusted], check=True)
        site.run("add-user", "carer", "--role=manager", stdin=PASSWORD)
        with browsers(width=390, permissions=["notifications"]) as page:
            carer, phone = Person(page, tmp_path), Phone(f"https://{service.host}/push")
            page.add_init_script(SUBSCRIBES % json.dumps(phone.subscription))
            log_in(page, site.address, "carer")
            hand_over = courier(page, site, service, phone)

            carer.taps("Go on duty", "Go on duty on this phone")
            hand_over("Test alert")
            assert service.got[0][1]["Authorization"].endswith(f"k={page.evaluate('localStorage.serverKey')}")
            carer.sees("Did you hear the test?")
            carer.taps("I heard it")
            carer.sees("You are on duty")

            monkeypatch.setenv("SSL_CERT_FILE", str(own))
            with box(site, add_camera(site, "Hall")) as link:
                deliver(link, [link.wrap(ExitCrossed(uuid4(), 1, True))])
            told = hand_over(LEFT)
            eventually(lambda: [LEFT, False] in page.evaluate(SHOWN))
            page.goto(f"{site.address}alerts/{told['alert']}/")
            carer.sees("Delivered")

            page.locator("#this-alert").get_by_role("button", name="I'll go").click()
            hand_over(claimed := f"carer has it: {LEFT}")
            eventually(lambda: [each for each in page.evaluate(SHOWN) if LEFT in each[0]] == [[claimed, True]])
            page.locator("#escalate").click()
            carer.sees("the contact has NOT been told")

            # Away from the home's Wi-Fi, a push must still end well, or Safari would end the subscription.
            (worker,) = page.context.service_workers
            worker.evaluate("told => { fetch = () => Promise.reject(new TypeError()); return receive(told); }", told)
            assert [LEFT, False] in page.evaluate(SHOWN)


def courier(page, site, service, phone):
    """Returns a function that waits for the message with a title, and pushes it to the browser."""
    tools, registrations = page.context.new_cdp_session(page), []
    tools.on("ServiceWorker.workerRegistrationUpdated", lambda news: registrations.extend(news["registrations"]))
    tools.send("ServiceWorker.enable")

    def hand_over(title):
        def arrived():
            page.wait_for_timeout(50)  # Playwright hears its events only while it is called.
            messages = [json.loads(phone.read(body)) for *_, body in service.got]
            return registrations and next((each for each in messages if each["title"] == title), None)

        message = eventually(arrived)
        push = {"registrationId": registrations[0]["registrationId"], "data": json.dumps(message)}
        tools.send("ServiceWorker.deliverPushMessage", {"origin": site.address, **push})
        return message

    return hand_over
