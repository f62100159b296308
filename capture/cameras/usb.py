"""Which depth cameras are plugged in, from Linux's list of USB devices. It needs none of the drivers."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from capture.cameras import DRIVERS

DEVICES = Path("/sys/bus/usb/devices")


@dataclass(frozen=True)
class Plugged:
    kind: str
    serial: str
    controller: str
    megabits: float


def plugged_in(devices: Path = DEVICES) -> list[Plugged]:
    found = []
    for device in sorted(devices.glob("[0-9]*")):
        vendor, product, name, serial, speed = (
            _read(device / n) for n in ("idVendor", "idProduct", "product", "serial", "speed")
        )
        for kind, driver in DRIVERS.items():
            if re.match(driver.usb, f"{vendor}:{product} {name}"):
                # One controller has a USB 2 bus and a USB 3 bus under it.
                bus = next(parent for parent in device.resolve().parents if re.fullmatch(r"usb\d+", parent.name))
                found.append(Plugged(kind, serial, bus.parent.name, float(speed or 0)))
    return found


def warnings(cameras: list[Plugged]) -> list[str]:
    shared = Counter(camera.controller for camera in cameras)
    return [
        *(
            f"{n} cameras share the USB controller {name}, and will drop frames; give each its own"
            for name, n in shared.items()
            if n > 1
        ),
        *(
            f"the {DRIVERS[c.kind].title} is not on USB 3; use another port or cable"
            for c in cameras
            if c.kind != "kinect1" and c.megabits < 5000
        ),
    ]


def _read(path: Path) -> str:
    return path.read_text().strip() if path.exists() else ""
