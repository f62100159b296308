import hashlib
from datetime import date
from typing import Any

from django import forms
from django.utils import timezone

from care.models import Resident
from care.residents.resident_list import Listed
from care.residents.uploads import read_photograph
from frontend.forms import ResidentField
from frontend.forms.editing import EditForm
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
        if values.get("name") and {"name", "room"} & set(self.changed_data):
            self._check_is_new(Listed(values["name"], values.get("room", "")))
        return values

    def _check_is_new(self, listed: Listed) -> None:
        others = Resident.objects.exclude(pk=self.instance.pk).values_list("name", "room")
        if listed.key in {Listed(*other).key for other in others}:
            self.add_error("name", "They are already on the list. Two who share a name need different bedrooms.")

    def authority_in_words(self) -> str:
        basis, given_by, review_on = (self.cleaned_data[field] for field in AUTHORITY)
        if not basis:
            return ""
        return f"{Resident.Basis(basis).label}, from {given_by}. Review on {review_on.day} {review_on:%b %Y}."


class NewResidentForm(AuthorityForm):
    authority_needed = False

    class Meta(AuthorityForm.Meta):
        fields = ("name", "room", "staff", "cannot_walk", *AUTHORITY)  # type: ignore[assignment]


class ResidentForm(EditForm, AuthorityForm):
    authority_needed = False
    new_photograph = forms.FileField(
        required=False, label="Photograph", help_text="Only for the missing-person sheet. Cameras never use it."
    )
    remove_photograph = forms.BooleanField(required=False)
    photograph_shown = forms.CharField(required=False, widget=forms.HiddenInput)  # a digest

    class Meta(AuthorityForm.Meta):
        rules = ("may_leave_alone", "cannot_walk", "unseen_minutes", "quiet_from", "quiet_until")
        fields = ("name", "room", *rules, *AUTHORITY)  # type: ignore[assignment]
        widgets = {"review_on": DATE, "quiet_from": TIME, "quiet_until": TIME}

    def __init__(self, *sent: Any, instance: Resident) -> None:
        super().__init__(*sent, instance=instance)
        self._photograph_change, now = "", hashlib.sha256(instance.photograph or b"").hexdigest()
        self._photograph_unseen = self.data.get("photograph_shown", now) != now
        self._merged["photograph_shown"] = self.initial["photograph_shown"] = now
        if not instance.photograph:
            del self.fields["remove_photograph"]

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        if self._photograph_unseen and (values.get("new_photograph") or values.get("remove_photograph")):
            self.add_error("new_photograph", "Someone changed this after the page was opened. Check, and try again.")
        elif values.get("new_photograph"):
            with errors_shown(self):
                self.instance.photograph = read_photograph(values["new_photograph"])
                self._photograph_change = "Photograph: new"
        elif values.get("remove_photograph"):
            self.instance.photograph, self._photograph_change = None, "Photograph: removed"
        return values

    def save_changes(self, *also: str) -> str:
        changes = super().save_changes(*also, *["photograph"] * bool(self._photograph_change))
        return "; ".join(filter(None, [changes, self._photograph_change]))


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
        if chosen and chosen.guest and (not chosen.has_authority or any(map(self.cleaned_data.get, AUTHORITY))):
            raise forms.ValidationError(f"Only {chosen.name} can consent. Record that on their Edit page.")
        self.authority_needed = not (chosen and chosen.has_authority)
        return super().clean()

    def save_resident(self) -> Resident:
        """Of someone who is on the list, only what was typed is changed."""
        typed = {field: value for field in ("name", "room", *AUTHORITY) if (value := self.cleaned_data[field])}
        if not (chosen := self.cleaned_data["resident"]):
            return Resident.objects.create(**typed)
        Resident.objects.filter(pk=chosen.pk).update(**typed)
        return Resident.objects.get(pk=chosen.pk)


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
        label="What to do",
        widget=forms.RadioSelect,
        choices=[
            ("withdraw", "Withdraw the authority: erase their measurements and pictures. Cameras stop naming them."),
            ("erase", "Erase everything: also their name, their history and their photograph."),
        ],
    )
