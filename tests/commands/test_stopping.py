import subprocess
import sys

STOPPED_IN_A_FINALISER = """
import signal, time
from reidweb.services.site import _until_stopped

class Litter:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

with _until_stopped():
    Litter()
    time.sleep(60)
    print("went on")
print("stopped")
"""


def test_a_site_stops_though_the_signal_comes_during_a_finaliser():
    done = subprocess.run([sys.executable, "-c", STOPPED_IN_A_FINALISER], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("stopped\n", "")
