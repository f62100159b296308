"""The two ways to resolve an alert: with a choice and a note, or with an outing."""

from typing import Any

from django import forms

from care.alerts import outcomes
from care.alerts.notices import Notice
from care.models import Resident, User
from frontend.forms import ResidentField
from frontend.forms.outings import PlanForm


def _ask_who(form: forms.Form, notice: Notice, help_text: str = "") -> Resident | None:
    """Returns whom the alert is about, if that is known. A doubtful name is never chosen for the carer."""
    if not notice.alert.at_a_door:
        return notice.alert.resident
    named = next((track.resident for track in notice.tracks if track.resident_id in notice.residents), None)
    form.fields["resident"] = ResidentField(required=False, label="Who", empty_label="Choose", help_text=help_text)
    form.initial["resident"] = named
    return named


class ResolveForm(forms.Form):
    outcome = forms.ChoiceField(widget=forms.RadioSelect, label="What happened")
    note = forms.CharField(max_length=1000, required=False, widget=forms.Textarea({"rows": 2}))

    def __init__(self, notice: Notice, data: Any) -> None:
        every = outcomes.offered(notice.alert)
        super().__init__(data, initial={"outcome": every[0] if len(every) == 1 else None})
        offered = [each for each in every if each not in outcomes.WITH_PLAN]
        self.fields["outcome"].choices = [(each, each.label) for each in offered]  # type: ignore[attr-defined]
        self._alert = notice.alert
        _ask_who(self, notice, "If it was a resident.")
        self.order_fields(["outcome", "resident", "note"])

    def resolve(self, by: User) -> bool:
        given = self.cleaned_data
        return outcomes.resolve(self._alert, given["outcome"], given["note"], by, given.get("resident"))


class ResolveWithPlanForm(PlanForm):
    def __init__(self, notice: Notice, data: Any) -> None:
        super().__init__(data, auto_id="plan_%s")
        self._alert = notice.alert
        self.outcome = next((each for each in outcomes.offered(notice.alert) if each in outcomes.WITH_PLAN), None)
        self.suggest_for(_ask_who(self, notice))

    def clean(self) -> dict[str, Any]:
        if self.data["outcome"] != self.outcome:
            raise forms.ValidationError("This alert cannot have that outcome.")
        return super().clean()

    def resolve(self, by: User) -> bool:
        assert self.outcome
        return outcomes.resolve(self._alert, self.outcome, "", by, self.cleaned_data.get("resident"), self.plan())
