from django import forms


class SeenForm(forms.Form):
    place = forms.CharField(max_length=80, label="Somewhere else")
