from typing import Any

from django import forms

from care.models import Track
from care.records.finding import COLOURS
from care.records.history import Cursor, Search, rooms
from frontend.forms import MomentField, ResidentField


class HistoryForm(forms.Form):
    resident = ResidentField(required=False, empty_label="Anyone")
    room = forms.CharField(required=False, widget=forms.Select)
    certainty = forms.ChoiceField(choices=[("", "Any"), *Track.Certainty.choices], required=False)
    since = MomentField(required=False, label="From")
    until = MomentField(required=False, label="To")
    before = forms.CharField(required=False, widget=forms.HiddenInput)

    def with_rooms(self) -> "HistoryForm":
        self.fields["room"].widget.choices = [("", "Any"), *((room, room) for room in rooms())]
        return self

    def clean_before(self) -> Cursor | None:
        try:
            return Cursor.parse(self.cleaned_data["before"]) if self.cleaned_data["before"] else None
        except ValueError as error:
            raise forms.ValidationError("This is not a place in the history.") from error

    def clean(self) -> dict[str, Any]:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", "This is before the start.")
        return self.cleaned_data

    def search(self) -> Search:
        return Search(**{field: value for field, value in self.cleaned_data.items() if field != "before"})


class FindForm(forms.Form):
    colour = forms.ChoiceField(
        label="Clothing colour", required=False, choices=[("", "Any"), *((word, word.title()) for word in COLOURS)]
    )
    wheelchair = forms.NullBooleanField(
        widget=forms.Select(choices=[("", "Either"), ("true", "In a wheelchair"), ("false", "Not in one")])
    )
    since = MomentField(required=False, label="From")


class DayForm(forms.Form):
    day = forms.DateField()


class OlderForm(forms.Form):
    """A page of rows, newest first."""

    before = forms.IntegerField(required=False, widget=forms.HiddenInput)


class AuditForm(OlderForm):
    resident = ResidentField(required=False, empty_label="Anyone")
    who = forms.CharField(required=False, label="By")
    until = MomentField(required=False, label="Up to")


class CorrectionForm(forms.Form):
    resident = ResidentField(staff_too=True, empty_label="Choose", label="Someone else")
