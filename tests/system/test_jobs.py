"""Each person's whole job in Chromium, on a new site that serves TLS under its own authority."""

import asyncio
import json
import shlex
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import Error, expect

from benchmarks.sites import running
from capture.server import Server
from tests.local_servers import Phone, web_server
from tests.needs import need
from tests.scenery import bare_stage, filmed, somebody, walking
from tests.support import eventually
from tests.system.driving import PASSWORD, Person, daemon, log_in

NAME = "Zoë O'Neil"
ROUND_AND_OUT = [(0.3, 3.6), (0, 2.4), (-0.8, 2.6), (0.7, 2.7), (0.1, 3), (0, 5.1)]
# A driven browser allows all sound. This one waits for a tap, as a real one does, and counts the notes that it plays.
STRICT_SPEAKER = """
window.notes = 0;
window.AudioContext = class extends AudioContext { constructor() { super(); this.suspend(); } };
window.OscillatorNode = class extends OscillatorNode { start(at) { notes++; super.start(at); } };
"""


def test_a_home_is_set_up_and_a_resident_who_leaves_is_found(browsers, tmp_path):
    need("certutil")
    filmed(bare_stage(), [walking(somebody(4, 1.45), ROUND_AND_OUT)]).write(tmp_path / "walk", "Hall")
    with running(tmp_path / "data", "up", "--network=localhost", env={"REIDWEB_WORKERS": "1"}) as site:
        trust_the_authority(site, browsers, tmp_path)
        with (
            browsers("manager") as desk,
            browsers("installer", 820) as tablet,
            browsers("carer", 390, color_scheme="dark", permissions=["notifications"]) as phone,
            web_server() as push_service,
        ):
            manager, installer, carer = (Person(page, tmp_path) for page in (desk, tablet, phone))
            open_the_site(manager, site, tmp_path)
            token, options = add_a_camera(installer, site)
            with daemon(token, tmp_path / "walk", "--loop", *options):
                enrol(manager)
                go_on_duty(manager, carer, site, push_service)
                draw_and_test_the_exit(installer)
            answer_the_alert(carer, manager)
            review(manager)
    logs = "".join(path.read_text() for path in site.folder.logs.iterdir())
    assert not any(secret in logs for secret in ("O'Neil", token.partition(".")[2], PASSWORD, "Traceback", "ERROR")), (
        logs
    )


def trust_the_authority(site, browsers, home):
    with browsers("untrusting") as page, pytest.raises(Error, match="ERR_CERT_AUTHORITY_INVALID"):
        page.goto(site.address)
    with pytest.raises(ssl.SSLCertVerificationError), ThreadPoolExecutor(1) as box:
        box.submit(asyncio.run, Server(site.address, "token").connect().__aenter__()).result()
    with browsers("warned", ignore_https_errors=True) as page:
        page.goto(f"{site.address}phone/")
        Person(page, home).sees("fingerprint")
        with page.expect_download() as download:
            page.get_by_role("link", name="Get the certificate").click()
        download.value.save_as(home / "authority.crt")
    (store := home / ".pki" / "nssdb").mkdir(parents=True, exist_ok=True)
    add = ["-A", "-n", "reidweb", "-t", "C,,", "-i", home / "authority.crt"]
    subprocess.run(["certutil", "-d", f"sql:{store}", *add], check=True)


def open_the_site(manager, site, folder):
    passwords = {"Password": PASSWORD, "Password confirmation": PASSWORD}
    manager.page.goto(site.address)
    manager.sees("Make the first manager")
    manager.fills({"Code from the terminal": site.read_line().split()[-1], "Name of the home": "Test House"})
    manager.fills({"Username": "manager", "Who to escalate to": "the nurse", **passwords})
    manager.taps("Start")
    manager.sees("There are no residents yet")
    manager.taps("Add the carers' logins")
    for name, role in (("carer", "Carer or nurse"), ("installer", "Installer")):
        manager.fills({"Username": name, "Role": role, **passwords})
        manager.taps("Add")
        expect(manager.page.get_by_role("link", name=name, exact=True)).to_be_visible()
    (file := folder / "list.csv").write_text(f"Residents;\n\nNAME;Room\n{NAME};4\nBert Hale;5\n", "cp1252")
    manager.taps("Residents", "Import a list")
    manager.page.get_by_label("CSV or .xlsx file").set_input_files(file)
    manager.taps("Preview")
    manager.sees(NAME)
    manager.taps("Add those who are ticked")
    manager.sees("Not enrolled")


def add_a_camera(installer, site):
    log_in(installer.page, site.address, "installer")
    installer.taps("Add a camera")
    installer.fills({"Name": "Hall", "Room": "Hall"})
    installer.taps("Add")
    installer.sees("shown only once")
    token, _, _, _, *options = shlex.split(installer.page.locator("#command").inner_text())
    installer.taps("Next: check its picture")
    return token.removeprefix("REIDWEB_TOKEN="), options


def enrol(manager):
    manager.taps(f"Enrol {NAME}")
    manager.fills({"Authority": "Their own consent", "Given by": "Herself", "Review on": "2099-01-01"})
    manager.taps("Record it")
    manager.sees("Bring them 2 to 4 m")
    manager.taps("Hall")
    while not manager.page.get_by_role("button", name="Finish").is_enabled():  # She may walk out as she is tapped.
        manager.page.get_by_text("Tap to choose").dispatch_event("click")
        manager.page.get_by_text("They are out of view").wait_for()
    manager.sees("good look")
    manager.taps("Finish")
    manager.sees(f"{NAME} is enrolled")


def go_on_duty(manager, carer, site, push_service):
    """Chromium's own push service is on the internet, so a local one takes the message, and hands it to the phone."""
    manager.page.add_init_script(STRICT_SPEAKER)
    manager.taps("Go on duty", "Go on duty at this desk")
    manager.sees("Sound is blocked")
    manager.sees("Not reached yet")
    manager.taps("Turn sound on")
    manager.sees("Keep a page open")

    log_in(carer.page, site.address, "carer")
    carer.taps("Go on duty", "Go on duty at this desk")
    carer.page.get_by_role("button", name="Go off duty").wait_for()
    phone, theirs = Phone(f"http://{push_service.host}/"), "user_id IN (SELECT id FROM care_user WHERE role = 'carer')"
    site.query(
        f"UPDATE care_device SET subscription = %s, reached_at = NULL WHERE {theirs}", json.dumps(phone.subscription)
    )
    columns, values = (
        "key, event, device_id, created_at, try_at, attempts, error",
        "key, 'test', id, now(), now(), 0, ''",
    )
    site.query(f"INSERT INTO care_delivery ({columns}) SELECT {values} FROM care_device WHERE {theirs}")
    tools, registrations = carer.page.context.new_cdp_session(carer.page), []
    tools.on("ServiceWorker.workerRegistrationUpdated", lambda news: registrations.extend(news["registrations"]))
    tools.send("ServiceWorker.enable")
    carer.page.evaluate(
        "navigator.serviceWorker.register('/service-worker.js').then(() => navigator.serviceWorker.ready)"
    )
    eventually(lambda: carer.page.wait_for_timeout(50) or (registrations and push_service.got))
    message = {"registrationId": registrations[0]["registrationId"], "data": phone.read(push_service.got[0][2])}
    tools.send("ServiceWorker.deliverPushMessage", {"origin": site.address, **message})
    carer.taps("I heard it")
    carer.sees("You are on duty")
    carer.taps("Board")
    carer.page.get_by_role("searchbox").press_sequentially("zoe on")
    expect(carer.page.locator(".resident:visible")).to_have_count(1)
    carer.sees("Hall, just now")


def draw_and_test_the_exit(installer):
    installer.sees("m above the floor")
    expect(installer.page.locator("#views")).not_to_contain_class("stale")
    installer.page.get_by_text("Draw an exit").click()
    size = (sketch := installer.page.locator("#sketch")).bounding_box()
    for across in (0.35, 0.65):
        sketch.click(position={"x": across * size["width"], "y": 0.7 * size["height"]})
    installer.sees("OUT, on the picture, must be outside")
    installer.page.locator("[name=exit-name]").fill("the front door")
    installer.taps("Save the exit")
    installer.sees("Did you go out")
    installer.taps("Yes, I was going out")
    installer.sees("✓ Tested")
    installer.taps("Health")
    installer.sees("Work waits")


def answer_the_alert(carer, manager):
    carer.sees("Someone left by the front door")
    carer.sees("MAY HAVE LEFT")
    eventually(lambda: manager.page.evaluate("notes") >= 8)
    carer.page.get_by_role("button", name="I'll go").first.press("Enter")
    manager.taps("Alerts")
    manager.sees("carer has it")
    carer.taps("Open")
    carer.sees("Record the outcome")
    carer.taps("Say who it was", f"That is not {NAME}")
    carer.sees("A carer has said that it is not")
    carer.taps("Undo", f"That is {NAME}")
    carer.sees(f"Confirmed {NAME}")
    carer.taps("Board", NAME)
    carer.sees("As seen on")
    carer.taps("Find them")
    carer.sees("best fit first")
    carer.taps(NAME, "Missing-person sheet")
    carer.sees("Print")
    carer.taps("Open")
    carer.page.get_by_label("They were brought back").check()
    carer.fills({"Note": "In the car park"})
    carer.taps("Resolve", "Seen just now: Bert Hale", "Garden")
    carer.sees("Garden, just now")
    carer.taps("Rooms")
    carer.sees("In view now")


def review(manager):
    manager.sees("In the car park")
    manager.taps("History")
    manager.fills({"Certainty": "Confirmed"})
    manager.taps("Show")
    manager.sees("Confirmed Bert Hale")
    with manager.page.expect_download() as download:
        manager.taps("Export CSV")
    assert NAME in download.value.path().read_text()
    manager.taps("Manage", "Audit trail")
    manager.sees("Exported the history")
    manager.taps("Residents", f"Edit {NAME}", "Withdraw or erase")
    manager.page.get_by_label("Erase everything").check()
    manager.taps("Next", "Erase for good")
    manager.sees("only older backups hold it")
    assert "O'Neil" not in manager.page.locator("main").inner_text()
