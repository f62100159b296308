from datetime import date
from typing import Any

from django import forms
from django.utils import timezone

from care.models import Resident
from care.residents.uploads import read_photograph
from frontend.forms import ResidentField
from frontend.pages import errors_shown

AUTHORITY = ("basis", "given_by", "review_on")
DATE: forms.Widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
TIME = forms.TimeInput({"type": "time"}, "%H:%M")


class AuthorityForm(forms.ModelForm):  # type: ignore[type-arg]
    authority_needed = True

    class Meta:
        model = Resident
        fields = AUTHORITY
        widgets = {"review_on": DATE}

    def clean_review_on(self) -> date | None:
        day: date | None = self.cleaned_data["review_on"]
        if day and day < timezone.localdate() and "review_on" in self.changed_data:
            raise forms.ValidationError("The review date has passed.")
        return day

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        enrolled = self.instance.pk and self.instance.templates.exists()
        if self.authority_needed or enrolled or any(values.get(field) for field in AUTHORITY):
            for field in AUTHORITY:
                if field not in self.errors and not values[field]:
                    self.add_error(field, "This is needed.")
        return values


class NewResidentForm(AuthorityForm):
    authority_needed = False

    class Meta(AuthorityForm.Meta):
        fields = ("name", "room", "staff", "cannot_walk", *AUTHORITY)  # type: ignore[assignment]


class ResidentForm(AuthorityForm):
    authority_needed = False
    new_photograph = forms.FileField(
        required=False, label="Photograph", help_text="Only for the missing-person sheet. Cameras never use it."
    )
    remove_photograph = forms.BooleanField(required=False)

    class Meta(AuthorityForm.Meta):
        rules = ("may_leave_alone", "cannot_walk", "unseen_minutes", "quiet_from", "quiet_until")
        fields = ("name", "room", *rules, *AUTHORITY)  # type: ignore[assignment]
        widgets = {"review_on": DATE, "quiet_from": TIME, "quiet_until": TIME}

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        if values.get("remove_photograph"):
            self.instance.photograph = None
        if values.get("new_photograph"):
            with errors_shown(self):
                self.instance.photograph = read_photograph(values["new_photograph"])
        return values


class EnrolFromSightingForm(AuthorityForm):
    """Either someone who is on the list, or a new resident."""

    resident = ResidentField(staff_too=True, required=False, empty_label="Someone new", label="Who")
    name = forms.CharField(max_length=120, required=False)
    field_order = ("resident", "name", "room")

    class Meta(AuthorityForm.Meta):
        fields = ("room", *AUTHORITY)  # type: ignore[assignment]

    def clean(self) -> dict[str, Any]:
        chosen, name = self.cleaned_data.get("resident"), self.cleaned_data.get("name")
        if bool(chosen) == bool(name) and "name" not in self.errors:
            self.add_error("name", "Leave this empty, or choose “Someone new”." if name else "This is needed.")
        self.authority_needed = not (chosen and chosen.has_authority)
        return super().clean()

    def resident_to_enrol(self) -> Resident:
        resident: Resident = self.cleaned_data["resident"] or Resident()
        for field in ("name", "room", *AUTHORITY):
            if self.cleaned_data[field]:
                setattr(resident, field, self.cleaned_data[field])
        return resident


class RecordingForm(forms.Form):
    recording = forms.FileField(
        label="Zipped recording", help_text="Up to a minute of them alone, made with “reidweb record”."
    )
    despite_likeness = forms.BooleanField(required=False, label="Enrol even if they look like someone already enrolled")


class ImportForm(forms.Form):
    file = forms.FileField(label="CSV or .xlsx file", help_text="It needs the heading “Name”, and may have “Room”.")


class ExportForm(forms.Form):
    asked_by = forms.CharField(max_length=200, label="Who asked for it", help_text="This goes in the audit trail.")


class EraseForm(forms.Form):
    extent = forms.ChoiceField(
        label="What to erase",
        widget=forms.RadioSelect,
        choices=[
            ("withdraw", "Withdraw the authority: erase their measurements and pictures. Cameras stop naming them."),
            ("erase", "Erase everything: also their name, their history and their photograph."),
        ],
    )
