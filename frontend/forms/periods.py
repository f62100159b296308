"""Forms with a From and a To."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from django import forms

from care.records import audit
from frontend.forms import MomentField

REST_OF_MINUTE = timedelta(minutes=1) - timedelta.resolution
TO_THE_MINUTE = re.compile(r"[T ]\d\d?:\d\d(?![:\d])")


class UntilField(MomentField):
    """To 14:05 covers that whole minute. Of a time that comes twice, when the clocks go back, it covers both."""

    def to_python(self, value: Any) -> Any:
        if (moment := super().to_python(value)) is None:
            return None
        latest = max(moment.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
        return latest + REST_OF_MINUTE if TO_THE_MINUTE.search(str(value)) else latest


class PeriodForm(forms.Form):
    """It has the fields `since` and `until`."""

    def clean(self) -> dict[str, Any]:
        super().clean()
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", "This is before the start.")
        return self.cleaned_data

    def limits(self) -> str:
        """The filters, for the audit trail. An entry has a place of its own for the resident."""
        given = {each.label: self.cleaned_data[each.name] for each in self.visible_fields() if each.name != "resident"}
        words = {label: audit.moment(each) if isinstance(each, datetime) else each for label, each in given.items()}
        return "; ".join(f"{label}: {each}" for label, each in words.items() if each)
