"""The list of methods. Each is imported only when it is used, since their libraries are slow to load."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analysis.method import Method


@dataclass(frozen=True)
class Listing:
    implementation: str
    rejects_strangers: bool
    enrols_colour: bool = False


METHODS = {
    "default": Listing("analysis.default.method:DefaultMethod", rejects_strangers=True),
    "volume": Listing("analysis.volume.method:VolumeMethod", rejects_strangers=False),
    "volume-skeleton": Listing("analysis.volume.method:SkeletonVolumeMethod", rejects_strangers=False),
    "mcd": Listing("analysis.appearance.method:AppearanceMethod", rejects_strangers=False, enrols_colour=True),
}
DEFAULT_METHOD = "default"


def load_method(name: str, prototypes: Path | None = None) -> "Method":
    """`prototypes` replaces the shipped ones of `mcd`."""
    build = resolve_name(METHODS[name].implementation)
    method: Method = build(prototypes) if prototypes and name == "mcd" else build()
    return method
