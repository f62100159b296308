from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from care.models import ApiToken, Channel, Door, Site, User
from frontend.forms.channels import check_address
from frontend.forms.editing import EditForm


class FirstManagerForm(UserCreationForm):  # type: ignore[type-arg]
    code = forms.CharField(label="Code from the terminal", max_length=40)
    home = forms.CharField(label="Name of the home", max_length=80)
    contact = forms.CharField(
        label="Who to escalate to", max_length=120, help_text="Told when nobody claims an alert. A name and a number."
    )
    contact_address = forms.CharField(
        label="Their address for alerts",
        max_length=1000,
        required=False,
        help_text="An Apprise address, such as ntfy://server/topic. It can be added later, under Channels.",
    )
    field_order = ("code", "home", "username", "password1", "password2")

    class Meta:
        model = User
        fields = ("username",)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        del self.fields["username"].widget.attrs["autofocus"]  # The code comes first.

    def clean_contact_address(self) -> str:
        url: str = self.cleaned_data["contact_address"]
        return url and check_address(Channel.Kind.APPRISE, url)


class NewUserForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ("username", "role")


class UserForm(EditForm):
    class Meta:
        model = User
        fields = ("role", "is_active")
        labels = {"is_active": "May log in"}
        help_texts = {"is_active": "Turning this off also logs their open pages out, and takes them off duty."}


class SiteForm(EditForm):
    secret = ("heartbeat_url",)
    heartbeat_url = Site._meta.get_field("heartbeat_url").formfield(assume_scheme="https")

    class Meta:
        model = Site
        retention = ("stranger_minutes", "look_hours", "sighting_days", "audit_months")
        fields = ("name", "contact", "unseen_minutes", *retention, "heartbeat_url")


class KeypadDoorField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, door: Any) -> str:
        return f"Report openings of {door} ({door.camera.room})"


class ApiTokenForm(forms.ModelForm):  # type: ignore[type-arg]
    door = KeypadDoorField(
        Door.objects.select_related("camera"),
        required=False,
        label="What it may do",
        empty_label="Read names, sightings and alerts",
    )

    class Meta:
        model = ApiToken
        fields = ("name", "door")
        error_messages = {"name": {"unique": "That system has a token already. Revoke it, or use another name."}}
