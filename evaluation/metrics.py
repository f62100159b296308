"""The measures of re-identification."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis.method import Verdict


@dataclass
class Tally:
    """The results of one method in one experiment."""

    gallery_size: int
    ranks: list[int] = field(default_factory=list)  # of the right person for each track, from 1
    frame_ranks: list[int] = field(default_factory=list)  # and for each look alone
    names: list[bool | None] = field(default_factory=list)  # for each enrolled person's track: right, wrong or none
    strangers_named: list[bool] = field(default_factory=list)

    def rank_of(self, person: int, verdict: Verdict) -> int:
        """Ties count against the probe, and so does having no ranking."""
        own = dict(verdict.ranking).get(person)
        return self.gallery_size if own is None else sum(score >= own for _, score in verdict.ranking)

    def note_name(self, person: int | None, verdict: Verdict) -> None:
        """`person` is None for a stranger."""
        if person is None:
            self.strangers_named.append(verdict.person is not None)
        else:
            self.names.append(None if verdict.person is None else verdict.person == person)

    def cmc(self, ranks: Sequence[int]) -> list[float]:
        return (np.bincount(ranks, minlength=self.gallery_size + 1).cumsum()[1:] / len(ranks)).tolist() if ranks else []

    def summary(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"gallery": self.gallery_size, "probes": len(self.ranks)}
        for prefix, ranks in (("", self.ranks), ("frame_", self.frame_ranks)):
            if curve := self.cmc(ranks):
                figures |= {
                    f"{prefix}rank1": curve[0],
                    f"{prefix}rank5": curve[:5][-1],
                    f"{prefix}nauc": np.mean(curve),
                }
        if self.names:
            figures["named_rightly"] = self.names.count(True) / len(self.names)
            figures["named_wrongly"] = self.names.count(False) / len(self.names)
        if self.strangers_named:
            figures["strangers_named"] = np.mean(self.strangers_named)
        return {name: value if isinstance(value, int) else round(float(value), 4) for name, value in figures.items()}
