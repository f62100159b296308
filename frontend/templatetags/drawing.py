"""Coordinates for SVG, since the content security policy allows no inline styles."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from django import template

register = template.Library()


@register.filter
def points(shares: Iterable[Sequence[float]]) -> str:
    return " ".join(f"{100 * column:.1f},{100 * row:.1f}" for column, row in shares)


@register.filter
def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


@register.simple_tag
def along(moment: datetime, day: tuple[datetime, datetime]) -> str:
    return percent(max(0.0, (moment - day[0]) / (day[1] - day[0])))


@register.simple_tag
def span(since: datetime, until: datetime, day: tuple[datetime, datetime]) -> str:
    return percent(max((min(until, day[1]) - max(since, day[0])) / (day[1] - day[0]), 0.004))
