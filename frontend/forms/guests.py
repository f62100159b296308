from datetime import date, timedelta
from typing import Any

from django import forms
from django.utils import timezone

from care.models import Resident
from care.residents.resident_list import Listed
from frontend.forms.editing import EditForm
from frontend.forms.residents import AUTHORITY, DATE

LONGEST = timedelta(days=366)  # then they are asked again
NEEDS_CONSENT = "They must agree to it themselves. Nobody can consent for them."


class GuestForm(forms.ModelForm):  # type: ignore[type-arg]
    consents = forms.BooleanField(
        required=False, label="They have agreed, themselves, that their body measurements are kept until that day"
    )

    class Meta:
        model = Resident
        fields = ("name", "guest", "ends_on")
        widgets = {"ends_on": DATE}

    def __init__(self, *sent: Any, **options: Any) -> None:
        super().__init__(*sent, **options)
        self.fields["guest"].required = self.fields["ends_on"].required = True
        self.fields["consents"].required = not self.instance.pk
        self.fields["consents"].error_messages["required"] = NEEDS_CONSENT
        self._agreed_until = self.instance.ends_on if self.instance.has_authority else None

    def clean_ends_on(self) -> date:
        day: date = self.cleaned_data["ends_on"]
        if "ends_on" in self.changed_data or self.data.get("consents"):
            if day < timezone.localdate():
                raise forms.ValidationError("That day has passed.")
            if day > timezone.localdate() + LONGEST:
                raise forms.ValidationError("Choose a day within a year. They can agree again then.")
        return day

    def clean(self) -> dict[str, Any]:
        values, others = self.cleaned_data, Resident.objects.exclude(pk=self.instance.pk)
        taken = {Listed(name, "").key for name in others.values_list("name", flat=True)}
        if "name" in self.changed_data and Listed(values.get("name", ""), "").key in taken:
            self.add_error("name", "Someone on the list has this name. If this is someone else, add a word to it.")
        longer = "ends_on" in self.changed_data and values.get("ends_on", date.min) > (self._agreed_until or date.min)
        if longer and not values.get("consents") and "consents" not in self.errors:
            self.add_error("consents", NEEDS_CONSENT)
        if not self.errors and (values["consents"] or self._agreed_until):
            consent = Resident.Basis.CONSENT, values["name"], values["ends_on"]
            vars(self.instance).update(zip(AUTHORITY, consent, strict=True), staff=True)
        return values

    def consent_in_words(self) -> str:
        day = self.cleaned_data["ends_on"]
        return f"Their own consent, until {day.day} {day:%b %Y}." if self.cleaned_data["consents"] else ""


class GuestEditForm(EditForm, GuestForm):
    def save_changes(self, *also: str) -> str:
        changes = super().save_changes(*also, *AUTHORITY * self.instance.has_authority)
        return "; ".join(filter(None, [changes, self.consent_in_words()]))
