from typing import Any

from django import forms

from care.models import Hold
from frontend.forms import MomentField


class HoldForm(forms.ModelForm):  # type: ignore[type-arg]
    since, until = MomentField(label="From"), MomentField(label="To")

    class Meta:
        model = Hold
        fields = ("reason", "since", "until")

    def clean(self) -> dict[str, Any]:
        if not self.errors and self.cleaned_data["since"] > self.cleaned_data["until"]:
            self.add_error("until", "This is before the start.")
        return self.cleaned_data
