"""What a descriptor from an earlier shape network is still good for."""

from analysis.default import layout
from analysis.default.outfit import STRIPES, WIDTH
from analysis.look import Look
from analysis.method import Descriptor

SAME_OUTFIT = ("default-3-", "default-4-")  # the versions whose descriptors end with the outfit as it is read now


def with_outfit(look: Look, fresh: Descriptor | None, old: Descriptor, old_version: str) -> Descriptor | None:
    """A stored look has no colour. But the outfit that was read from it owes nothing to the network."""
    outfit = old[-STRIPES * WIDTH :]
    if not old_version.startswith(SAME_OUTFIT) or not outfit.any():
        return fresh
    row = layout.row(1, look.quality.merged, look.quality.faults, (0, 0), None, None) if fresh is None else fresh.copy()
    row[-len(outfit) :] = outfit
    return row
