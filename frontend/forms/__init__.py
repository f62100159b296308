from typing import Any

from django import forms
from django.utils import timezone

from care.models import Resident
from care.naming.labels import resident_names


class MomentInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%dT%H:%M")


class MomentField(forms.DateTimeField):
    widget = MomentInput

    def to_python(self, value: Any) -> Any:
        """When the clocks change, a time may come twice or not at all. The earlier reading is taken."""
        try:
            with timezone.override("UTC"):
                moment = super().to_python(value)
            if moment and not 2000 <= moment.year < 2200:
                raise forms.ValidationError("Check the year.")
        except OverflowError as error:
            raise forms.ValidationError("Check the year.") from error
        has_zone = isinstance(value, str) and (value.endswith("Z") or any(sign in value[11:] for sign in "+-"))
        return moment.replace(tzinfo=timezone.get_current_timezone()) if moment and not has_zone else moment


class ResidentField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def __init__(self, staff_too: bool = False, **options: Any) -> None:
        super().__init__(Resident.objects.all() if staff_too else Resident.objects.filter(staff=False), **options)
        self._names: dict[int, str] | None = None

    def label_from_instance(self, resident: Any) -> str:
        self._names = resident_names() if self._names is None else self._names
        return self._names.get(resident.pk, f"{resident.name} ({resident.role.lower()})")
