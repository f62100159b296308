import re
from typing import Any

from django import forms

from care.models import Camera, Door, Passage
from frontend.forms.editing import EditForm

MOST_CORNERS = 40


class CameraForm(EditForm):
    class Meta:
        model = Camera
        fields = ("name", "room", "presence_only")


class PointsField(forms.CharField):
    """Taps on the picture fill it in. It can also be typed, as percentages across and down."""

    def __init__(self, least: int, most: int, **options: Any) -> None:
        super().__init__(max_length=1000, widget=forms.TextInput({"data-points": most}), **options)
        self._counts = range(least, most + 1)

    def clean(self, value: Any) -> list[list[float]]:
        pairs = [
            re.fullmatch(r"(\d+\.?\d*),(\d+\.?\d*)", pair)
            for pair in re.sub(r"\s*,\s*", ",", super().clean(value)).split()
        ]
        points = [[float(pair[1]) / 100, float(pair[2]) / 100] for pair in pairs if pair]
        if len(points) != len(pairs) or len(points) not in self._counts or max(map(max, points)) > 1:
            raise forms.ValidationError(f"Give {self._counts[0]} points from 0 to 100, such as “40,70 60,70”.")
        return points


class ThresholdForm(forms.Form):
    prefix = "exit"
    ends = PointsField(2, 2, label="Its two ends", help_text="Tap the floor at each side of the doorway.")
    toward_camera = forms.BooleanField(required=False, label="Flip OUT: people leave toward the camera")


class ExitForm(ThresholdForm, forms.ModelForm):  # type: ignore[type-arg]
    field_order = ("ends", "toward_camera")

    class Meta:
        model = Door
        fields = ("name", "for_anyone", "garden_minutes")


class ExitRuleForm(EditForm):
    class Meta:
        model = Door
        fields = ("name", "for_anyone", "garden_minutes")


class WalkForm(forms.Form):
    passage = forms.IntegerField(min_value=0, max_value=2**63 - 1)
    way = forms.ChoiceField(choices=Passage.Way)


class MaskForm(forms.Form):
    corners = PointsField(3, MOST_CORNERS, help_text="Tap round a mirror, a window or a bedroom's door.")
