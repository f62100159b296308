from django import forms
from django.db.models import QuerySet

from care.models import AuditEntry, Track
from care.records.finding import COLOURS
from care.records.history import Cursor, Search, rooms
from care.records.places import places
from frontend.forms import MomentField, ResidentField
from frontend.forms.periods import PeriodForm, UntilField


class HistoryForm(PeriodForm):
    resident = ResidentField(required=False, empty_label="Anyone")
    room = forms.CharField(required=False, widget=forms.Select)
    certainty = forms.ChoiceField(choices=[("", "Any"), *Track.Certainty.choices], required=False)
    since = MomentField(required=False, label="From")
    until = UntilField(required=False, label="To")
    before = forms.CharField(required=False, widget=forms.HiddenInput)

    def with_rooms(self) -> "HistoryForm":
        self.fields["room"].widget.choices = [("", "Any"), *((room, room) for room in rooms())]
        return self

    def clean_before(self) -> Cursor | None:
        try:
            return Cursor.parse(self.cleaned_data["before"]) if self.cleaned_data["before"] else None
        except ValueError as error:
            raise forms.ValidationError("This is not a place in the history.") from error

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


class AuditForm(OlderForm, PeriodForm):
    resident = ResidentField(staff_too=True, required=False, empty_label="Anyone", label="About")
    who = forms.CharField(required=False, label="By")
    since = MomentField(required=False, label="From")
    until = UntilField(required=False, label="To")

    def entries(self) -> QuerySet[AuditEntry]:
        lookups = {"resident": "resident", "who": "who__iexact", "since": "at__gte", "until": "at__lte"}
        given = {lookup: self.cleaned_data[name] for name, lookup in lookups.items()}
        return AuditEntry.objects.filter(**{lookup: value for lookup, value in given.items() if value})


class PlaceForm(forms.Form):
    place = forms.ChoiceField(
        choices=lambda: [(place, place) for place in places()],
        error_messages=dict.fromkeys(("required", "invalid_choice"), "Nothing was recorded. Tap one of these places."),
    )


class CorrectionForm(forms.Form):
    resident = ResidentField(staff_too=True, empty_label="Choose", label="Someone else")
