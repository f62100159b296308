"""From a raised alert to a person."""

from collections.abc import Iterator

from care.alerts.reach import routes
from care.health import outside
from care.health.check import Check, Weight
from care.models import Site

HANDOVER_S = 120  # one shift may go off duty a little before the next comes on
RETRY_S = 30


def checks(site: Site) -> Iterator[Check]:
    for route in routes():
        weight, grace_s = (Weight.VITAL, HANDOVER_S) if route.key == "duty" else (Weight.FAULT, RETRY_S)
        weight = weight if route.good or route.broken else Weight.ADVICE
        yield Check(route.key, route.name, route.good, route.words, weight, grace_s)
    yield outside.check(site)
