import re
import signal
import subprocess
import sys
import sysconfig
import urllib.request
import venv

from playwright.sync_api import expect

from benchmarks.sites import running
from tests.support import DATA, ROOT, error_line, eventually, needs_shared_data, reidweb
from tests.system.driving import log_in

PASSAGES = """SELECT way, cancelled, t.resident_id IS NOT NULL FROM care_passage p JOIN care_track t ON t.id = track_id
LEFT JOIN care_alert a ON a.id = alert_id ORDER BY p.at"""


@needs_shared_data
def test_real_recordings_reach_the_browser_and_someone_is_enrolled(page, tmp_path):
    scenes = [DATA / "scenes" / name for name in ("lab-cam1", "lab-cam2", "classroom-queue")]
    with running(tmp_path, "demo", *scenes) as site:
        log_in(page, site.address, site.username, site.password)
        page.get_by_role("link", name="Cameras", exact=True).click()
        second = page.context.new_page()
        second.goto(site.address + page.get_by_role("link", name="Watch lab-cam2").get_attribute("href")[1:])
        page.get_by_role("link", name="Watch classroom-queue").click()
        expect(page.get_by_role("heading", name="classroom-queue")).to_be_visible()
        page.evaluate("window.neverReloaded = true")

        expect(page.locator(".box").first).to_be_visible()
        expect(page.locator(".person .matches li:nth-child(3) .score").first).to_be_visible()
        before = page.locator(".person").evaluate_all("rows => rows.map(row => row.id)")
        page.wait_for_function(
            "before => [...document.querySelectorAll('.person')].some(row => !before.includes(row.id))", arg=before
        )
        expect(second.locator("#picture")).to_be_visible()
        assert page.evaluate("window.neverReloaded")
        page.screenshot(path=tmp_path / "camera.png")

        page.locator(".person .matches a").first.click()
        expect(page.locator("#looks img").first).to_be_visible()
        (measured, *_) = eventually(lambda: site.query("SELECT track_id FROM care_look WHERE enrols"))
        page.goto(f"{site.address}sightings/{measured[0]}/")
        page.get_by_role("link", name="Enrol someone").click()
        page.get_by_label("Name").fill("Zoë O'Neil")
        page.get_by_label("Authority").select_option("consent")
        page.get_by_label("Given by").fill("Herself")
        page.get_by_label("Review on").fill("2099-01-01")
        page.get_by_role("button", name="Next").click()
        page.get_by_role("button", name="Finish").click()
        expect(page.get_by_text("Zoë O'Neil is enrolled")).to_be_visible()

        page.get_by_role("link", name="History").click()
        page.get_by_label("Resident").select_option(label="Zoë O'Neil")
        page.get_by_role("button", name="Show").click()
        expect(page.get_by_role("cell", name="Confirmed Zoë O'Neil")).to_be_visible()
        page.screenshot(path=tmp_path / "history.png")
        status = site.status()
        assert (status["cameras_watching"], status["residents"]) == (3, 1)
        assert status["tracks"] > status["tracks_named"] >= 1


def test_the_simulated_home_names_residents_lets_a_visitor_go_and_rings_for_a_resident(page, tmp_path):
    with running(tmp_path, "demo", stop=signal.SIGINT) as site:
        log_in(page, site.address, site.username, site.password)
        expect(page.get_by_text("This home is simulated")).to_be_visible()
        expect(page.locator("#residents > li")).to_have_count(8)
        expect(page.locator("#residents .probably").first).to_be_visible()
        expect(page.get_by_text("Someone left by the front door").first).to_be_visible()
        expect(page.locator("#residents > li").first).to_contain_text(re.compile("Ada.*MAY HAVE LEFT", re.DOTALL))
        page.screenshot(path=tmp_path / "board.png")
        assert site.query(PASSAGES)[:3] == [("in", None, False), ("out", True, False), ("out", False, True)]

        (daemon,) = site.processes("--simulated=Lounge")
        daemon.suspend()
        expect(page.locator("#unwatched")).to_have_text("NOT WATCHED: Lounge")
        daemon.resume()
        expect(page.locator("#unwatched")).to_be_hidden()

        (web,) = site.processes("uvicorn")
        web.suspend()
        expect(page.locator("#not-live")).to_be_visible()
        web.kill()
        expect(page.locator("#not-live")).to_be_hidden()

        assert "already running" in error_line(reidweb("demo", "--port=0", env=site.env))
        assert "not running" in error_line(reidweb("status", env=site.env))
    assert "not running" in error_line(reidweb("status", "--demo", env=site.env))


def test_the_wheel_works_outside_the_checkout(tmp_path, walk_recording):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    venv.create(tmp_path / "env")
    python, (wheel,) = tmp_path / "env/bin/python", tmp_path.glob("*.whl")
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", "--no-compile", wheel],
        check=True,
    )
    # It borrows the libraries. Python does not follow that folder's own .pth files, so the checkout stays out of reach.
    (next(tmp_path.glob("env/lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    with running(tmp_path / "data", "demo", walk_recording, program=[tmp_path / "env/bin/reidweb"]) as site:
        with urllib.request.urlopen(site.address) as login:
            sheet = re.search(r'href="/(static/style.css)"', login.read().decode())[1]
        with urllib.request.urlopen(site.address + sheet) as response:
            assert response.headers.get_content_type() == "text/css"
        eventually(lambda: site.query("SELECT 1 FROM care_look WHERE descriptor IS NOT NULL"), 180)
