"""Days in a row at a care home with two doors, as short clips that `reidweb replay` can play."""

from simulation.site.site import SimulatedSite

__all__ = ["SimulatedSite"]
