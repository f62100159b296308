import os
import socket
import subprocess
import sys

import pytest

from tests.support import error_line, reidweb


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("REIDWEB_METHOD", "faces"),
        ("REIDWEB_WORKERS", "0"),
        ("REIDWEB_TIME_ZONE", "Mars"),
        ("DATABASE_URL", "sqlite://x"),
    ],
)
def test_a_bad_setting_stops_the_start_and_names_itself(name, value):
    assert name in error_line(reidweb("up", env={name: value}))


def test_status_starts_and_makes_nothing(tmp_path):
    assert "not running" in error_line(reidweb("status", env={"REIDWEB_DATA": str(tmp_path)}))
    assert not list(tmp_path.iterdir())


def test_a_box_never_sends_across_the_network_in_clear(walk_recording):
    result = reidweb("capture", walk_recording, "--server", "http://home.invalid", env={"REIDWEB_TOKEN": "x"})
    assert "unencrypted" in error_line(result)


def test_a_file_that_is_no_certificate_is_named():
    assert __file__ in error_line(reidweb("up", "--network=localhost", "--certificate", __file__, __file__))


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "choose another --port" in error_line(
            reidweb("up", "--port", busy.getsockname()[1], env={"REIDWEB_DATA": str(tmp_path)})
        )


def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    env = {"REIDWEB_DATA": str(tmp_path), "DATABASE_URL": f"postgresql://u:hunter2@/db?host={tmp_path}"}
    line = error_line(reidweb("up", "--port", 0, env=env))
    assert "DATABASE_URL" in line
    assert "hunter2" not in line


def test_celery_checks_the_certificate_of_an_outside_broker(tmp_path):
    code = "from reidweb.celery import app; print(app.connection_for_read().ssl)"
    env = {
        "REIDWEB_DATA": str(tmp_path),
        "BROKER_URL": "rediss://broker.invalid",
        "DJANGO_SETTINGS_MODULE": "reidweb.settings",
    }
    assert "'required'" in subprocess.check_output([sys.executable, "-c", code], env=os.environ | env, text=True)
