from django import forms

from frontend.forms import MomentField
from frontend.forms.periods import PeriodForm, UntilField


class HoldForm(PeriodForm):
    reason = forms.CharField(max_length=200)
    since, until = MomentField(label="From"), UntilField(label="To")
