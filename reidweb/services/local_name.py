"""Answer to a .local name by multicast DNS. It exits when the addresses change, and is started afresh."""

import socket
import sys
import time

import psutil
from zeroconf import ServiceInfo, Zeroconf


def addresses() -> list[str]:
    links = (link for links in psutil.net_if_addrs().values() for link in links if link.family == socket.AF_INET)
    return sorted(link.address for link in links if not link.address.startswith("127."))


def announce(name: str, port: int) -> None:
    known, kind = addresses(), "_https._tcp.local."
    with Zeroconf() as responder:
        service = ServiceInfo(kind, f"reidweb.{kind}", port, server=f"{name}.", parsed_addresses=known)
        responder.register_service(service, allow_name_change=True)
        while addresses() == known:
            time.sleep(10)


if __name__ == "__main__":
    announce(sys.argv[1], int(sys.argv[2]))
