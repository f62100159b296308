"""Answer to a .local name by multicast DNS. It exits when the addresses change, and is started afresh."""

import socket
import sys
import time
from pathlib import Path

import psutil
from zeroconf import ServiceInfo, Zeroconf


def addresses(links: Path = Path("/sys/class/net")) -> list[str]:
    """A phone may pick any that is announced, so those of containers and VPNs are left out."""
    states = psutil.net_if_stats()
    in_container = not any(map(_has_hardware, links.glob("*")))
    found = []
    for label, its in psutil.net_if_addrs().items():
        name = label.partition(":")[0]
        shared = name in states and states[name].isup and "broadcast" in states[name].flags  # no loopback or tunnel
        if shared and (in_container or _has_hardware(links / name)):
            found += [each.address for each in its if each.family == socket.AF_INET]
    return sorted(found)


def _has_hardware(link: Path) -> bool:
    """Its own, or under it, as a bridge, a bond or a VLAN may have."""
    return (link / "device").exists() or any(map(_has_hardware, link.glob("lower_*")))


def announce(name: str, port: int) -> None:
    while not (known := addresses()):
        time.sleep(2)
    kind = "_https._tcp.local."
    with Zeroconf(known) as responder:
        service = ServiceInfo(kind, f"reidweb.{kind}", port, server=f"{name}.", parsed_addresses=known)
        responder.register_service(service, allow_name_change=True)
        while addresses() == known:
            time.sleep(10)


if __name__ == "__main__":
    announce(sys.argv[1], int(sys.argv[2]))
