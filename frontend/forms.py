from datetime import date
from typing import Any

from django import forms
from django.utils import timezone

from care.models import Camera, Resident, Track


class EnrolForm(forms.Form):
    """Either a resident who is on the list, or a new one."""

    resident = forms.ModelChoiceField(Resident.objects.all(), required=False, empty_label="Someone new", label="Who")
    name = forms.CharField(max_length=120, required=False)
    room = forms.CharField(max_length=40, required=False, label="Bedroom")
    basis = forms.ChoiceField(choices=[("", "Choose"), *Resident.Basis.choices], required=False, label="Authority")
    given_by = forms.CharField(max_length=120, required=False)
    review_on = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))

    def clean_review_on(self) -> date | None:
        day: date | None = self.cleaned_data["review_on"]
        if day and day < timezone.localdate():
            raise forms.ValidationError("The review date has passed.")
        return day

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        chosen = values.get("resident")
        if chosen and values.get("name"):
            self.add_error("name", "Leave this empty, or choose “Someone new”.")
        needed = [] if chosen else ["name"]
        needed += [] if chosen and chosen.has_authority else ["basis", "given_by", "review_on"]
        for field in needed:
            if field not in self.errors and not values[field]:
                self.add_error(field, "This is needed.")
        return values

    def resident_to_enrol(self) -> Resident:
        resident: Resident = self.cleaned_data["resident"] or Resident()
        for field in ("name", "room", "basis", "given_by", "review_on"):
            if self.cleaned_data[field]:
                setattr(resident, field, self.cleaned_data[field])
        return resident


class CorrectionForm(forms.Form):
    resident = forms.ModelChoiceField(Resident.objects.all(), empty_label="Choose")


class HistoryFilter(forms.Form):
    resident = forms.ModelChoiceField(Resident.objects.all(), required=False, empty_label="Anyone")
    camera = forms.ModelChoiceField(Camera.objects.all(), required=False, empty_label="Any")
    certainty = forms.ChoiceField(choices=[("", "Any"), *Track.Certainty.choices], required=False)
    before = forms.ModelChoiceField(Track.objects.all(), required=False, widget=forms.HiddenInput)
