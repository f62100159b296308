"""What the API returns. Its OpenAPI description is made from these."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from msgspec import Struct


class Resident(Struct):
    """`away_until` is when they are due back from an outing, or when their last one ended."""

    id: int
    name: str
    room: str
    enrolled: bool
    may_leave_alone: bool
    away_until: datetime | None


class Sighting(Struct):
    """`resident` is set only if the certainty is confirmed or probably."""

    id: UUID
    room: str
    started_at: datetime
    seen_at: datetime
    certainty: Literal["confirmed", "probably", "might_be", "unidentified"]
    resident: int | None
    label: str


class LastSeen(Struct):
    """`may_have_left` is also true of someone who is missing."""

    resident: int
    name: str
    may_have_left: bool
    sighting: Sighting | None


class Alert(Struct):
    """`residents` are those whom it is about, or may be."""

    id: int
    kind: Literal["exit", "alone", "garden", "overdue", "missing", "unseen", "fault"]
    at: datetime
    title: str
    detail: str
    residents: list[int]
    claimed_at: datetime | None
    escalated_at: datetime | None
    resolved_at: datetime | None
    outcome: str


class Residents(Struct):
    residents: list[Resident]


class Board(Struct):
    """An old sighting is no sign of safety while `watching` is false."""

    last_seen: list[LastSeen]
    watching: bool
    not_watched: list[str]


class History(Struct):
    """Pass `next` as `before` for the older ones."""

    sightings: list[Sighting]
    next: str | None


class Alerts(Struct):
    """Pass `next` as `before` for the older ones."""

    alerts: list[Alert]
    next: int | None


class Opening(Struct):
    """One person may go through the door until then."""

    excuses_until: datetime
