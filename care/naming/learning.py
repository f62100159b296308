"""Let templates follow slow changes in weight and stoop: one more sighting of each resident a day."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count, F, Max, Q
from django.utils import timezone

from analysis.keeping import LEARNED_APART_S, LEARNED_KEPT, Teacher, lessons
from care.models import Resident, Site, Template, Track
from care.residents.enrolment import template_from, usable_looks


def learn() -> None:
    now, apart = timezone.now(), timedelta(seconds=LEARNED_APART_S)
    if Template.objects.filter(learned=True, source__isnull=False).exclude(source__resident=F("resident")).delete()[0]:
        Site.gallery_changed()  # Later evidence has taken the name from a track that taught.
    enrolled = Resident.objects.filter(staff=False, templates__learned=False)
    newest = Template.objects.filter(resident__in=enrolled).values_list("resident").annotate(Max("created_at"))
    newest_s = {id: at.timestamp() for id, at in newest}
    fit = Track.objects.filter(resident__in=newest_s, teaches=True, ended=True, enrolment=None, seen_at__gt=now - apart)
    counted = fit.values_list("id", "resident", "seen_at").annotate(usable=Count("looks", Q(looks__enrols=True)))
    teachers = (Teacher(id, person, seen_at.timestamp(), usable) for id, person, seen_at, usable in counted)
    for person, id in lessons(teachers, newest_s, now.timestamp()).items():
        with transaction.atomic():
            for track in fit.filter(id=id, resident=person).select_for_update(no_key=True, of=["self"]):
                assert track.resident
                if looks := usable_looks(track.resident, [track]):
                    template_from(track, looks, track.resident, learned=True)
                surplus = track.resident.templates.filter(learned=True).order_by("-created_at")[LEARNED_KEPT:]
                Template.objects.filter(id__in=surplus.values("id")).delete()
