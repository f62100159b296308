"""Regular visitors and agency staff. They are kept as staff are, on their own consent, until an end date."""

from django.utils import timezone

from care.models import Resident
from care.residents import erasure

ENDED_BY = "the end date"  # in the audit trail


def end_consents() -> None:
    """Their name stays on the managers' list, so that they can consent again."""
    for guest in Resident.objects.filter(ends_on__lt=timezone.localdate()).exclude(basis=""):
        erasure.withdraw(guest, ENDED_BY)
