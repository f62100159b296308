from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.utils import timezone

from care.doors.outings import Plan, latest_outing
from care.models import Resident
from frontend.forms import MomentField

USUAL_HOURS = (1, 2, 4, 8)  # a walk, a meal, an afternoon, a day
ROUNDED_TO_MINUTES = 15


class PlanForm(forms.Form):
    """Each usual time is a button that holds the moment itself, so that a second tap adds nothing to the first."""

    companion = forms.CharField(max_length=120, required=False, label="With")
    place = forms.CharField(max_length=120, required=False, label="Where to")
    usual = MomentField(required=False)
    away_until = MomentField(required=False, label="Due back", help_text="A hospital stay is a long outing.")

    def suggest_for(self, resident: Resident | None) -> None:
        """Most go out with whoever took them last time."""
        if outing := resident and latest_outing(resident):
            self.initial["companion"] = outing.companion
            if not outing.ended_at:
                self.initial.update(
                    place=outing.place, away_until=outing.due_at if outing.due_at > timezone.now() else None
                )

    @property
    def usual_times(self) -> list[datetime]:
        now = timezone.now().replace(second=0, microsecond=0)
        start = now + timedelta(minutes=-now.minute % ROUNDED_TO_MINUTES)
        return [start + timedelta(hours=hours) for hours in USUAL_HOURS]

    def clean(self) -> dict[str, Any]:
        if not (self.errors or self.cleaned_data["usual"] or self.cleaned_data["away_until"]):
            self.add_error("away_until", "Say when they are due back.")
        return self.cleaned_data

    def plan(self) -> Plan:
        given = self.cleaned_data
        return Plan(given["usual"] or given["away_until"], given["companion"], given["place"])
