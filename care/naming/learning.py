"""Let templates follow slow changes in weight and stoop: one more sighting of each resident a day."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count, F, Q
from django.utils import timezone

from care.models import Resident, Site, Template
from care.residents.enrolment import template_from, usable_looks

KEPT = 10  # learned templates for each resident; the enrolled ones always stay
APART = timedelta(hours=20)
SETTLED = timedelta(minutes=10)  # time for the name to be revised or corrected first


def learn() -> None:
    """A track `teaches` only if its person was alone, and was named by enrolled shape or by a carer."""
    now = timezone.now()
    if Template.objects.filter(learned=True, source__isnull=False).exclude(source__resident=F("resident")).delete()[0]:
        Site.gallery_changed()  # Later evidence has taken the name from a track that taught.
    recent = Template.objects.filter(created_at__gt=now - APART)
    for resident in (
        Resident.objects.filter(staff=False, templates__learned=False).exclude(templates__in=recent).distinct()
    ):
        fit = resident.tracks.filter(
            teaches=True, ended=True, enrolment=None, seen_at__range=(now - APART, now - SETTLED)
        )
        best = (
            fit.annotate(usable=Count("looks", Q(looks__enrols=True))).filter(usable__gt=0).order_by("-usable").first()
        )
        with transaction.atomic():
            for track in fit.filter(id=best.id).select_for_update(no_key=True, of=["self"]) if best else []:
                if looks := usable_looks(resident, [track]):
                    template_from(track, looks, resident, learned=True)
                surplus = resident.templates.filter(learned=True).order_by("-created_at")[KEPT:]
                Template.objects.filter(id__in=surplus.values("id")).delete()
