import socket
from types import SimpleNamespace

import psutil
import pytest

from reidweb.services.local_name import addresses

LAN = "up,broadcast,running,multicast"
LINKS = {
    "lo": ("127.0.0.1", "up,loopback,running"),
    "wlan0": ("192.168.1.5", LAN),
    "br0": ("192.168.2.5", LAN),
    "docker0": ("172.17.0.1", LAN),
    "wg0": ("10.8.0.2", "up,pointopoint,running,noarp"),
}


@pytest.fixture(autouse=True)
def _links(monkeypatch):
    found = {name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, (address, _) in LINKS.items()}
    states = {name: SimpleNamespace(isup=True, flags=flags) for name, (_, flags) in LINKS.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: found)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)


def test_the_addresses_of_containers_and_vpns_are_not_announced(tmp_path):
    for folder in ("wlan0/device", "br0/lower_eth0/device", "docker0/lower_veth1", "wg0"):
        (tmp_path / folder).mkdir(parents=True)
    assert addresses(tmp_path) == ["192.168.1.5", "192.168.2.5"]


def test_inside_a_container_no_link_has_hardware(tmp_path):
    assert addresses(tmp_path) == ["172.17.0.1", "192.168.1.5", "192.168.2.5"]
