from dataclasses import dataclass
from enum import IntEnum


class Weight(IntEnum):
    """What follows when a check is not good. Each includes those before it."""

    ADVICE = 0  # the Health page says Look
    FAULT = 1  # `/health/` and `status` fail
    VITAL = 2  # an exit could go untold, so the outside heartbeat stops


@dataclass(frozen=True)
class Check:
    key: str  # the part, and which one, as in "camera 3"; also the cause of its alert
    name: str
    good: bool  # only with recent proof
    words: str  # whole sentences that name no resident
    weight: Weight = Weight.FAULT
    rings_after_s: float | None = None  # failing for this long raises an alert

    @property
    def part(self) -> str:
        """As `/health/` calls it: "cameras" for every one of them."""
        kind, _, which = self.key.partition(" ")
        return f"{kind}s" if which.isdigit() else kind

    @property
    def failing(self) -> bool:
        return not self.good and self.weight >= Weight.FAULT
