import subprocess

import pytest

from tests.needs import need
from tests.support import error_line, reidweb


@pytest.mark.parametrize(
    "command", [["up", "--network"], ["worker"], ["capture", "50% of $it", "--loop"]], ids=lambda c: c[0]
)
def test_systemd_accepts_each_unit_and_secrets_stay_out_of_it(tmp_path, command):
    result = reidweb("install-service", "--to", tmp_path, *command, env={"REIDWEB_TOKEN": 'a.se"cret'})
    (unit,), (settings,) = tmp_path.glob("*.service"), tmp_path.glob("*.env")

    verified = subprocess.run([need("systemd-analyze"), "verify", unit], capture_output=True, text=True)

    assert (result.stdout.strip(), verified.returncode) == (str(unit), 0), verified.stderr
    assert unit.name not in verified.stderr
    assert "Restart=always" in unit.read_text()
    assert "cret" not in unit.read_text()
    assert (settings.stat().st_mode & 0o777, r'REIDWEB_TOKEN="a.se\"cret"' in settings.read_text()) == (0o600, True)


def test_a_camera_without_a_token_is_not_installed(tmp_path):
    assert "token" in error_line(reidweb("install-service", "--to", tmp_path, "capture"))
    assert not list(tmp_path.iterdir())
