from typing import Any

from django import forms
from django.utils.crypto import salted_hmac

from care import UserError
from care.alerts.transports import TRANSPORTS
from care.models import Channel
from frontend.forms.editing import EditForm


def check_address(kind: str, url: str) -> str:
    try:
        TRANSPORTS[kind].check(url)
    except UserError as error:
        raise forms.ValidationError(str(error)) from error
    return url


class ChannelForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Channel
        fields = ("name", "kind", "url", "escalation", "chime")
        help_texts = {"url": "Such as ntfy://server/topic?priority=max, https://server/hook or mqtt://server/topic."}
        error_messages = {"name": {"unique": "Another channel has that name."}}

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        return check_address(self.cleaned_data["kind"], url) if "kind" in self.cleaned_data else url

    def clean_chime(self) -> bool:
        if self.cleaned_data["chime"] and self.cleaned_data.get("kind") == Channel.Kind.APPRISE:
            raise forms.ValidationError("A chime needs a webhook or MQTT.")
        return bool(self.cleaned_data["chime"])


class EditChannelForm(EditForm):
    """The address is never shown again, since it may hold a password."""

    address = forms.CharField(
        label="New address", max_length=1000, required=False, help_text="Leave it empty to keep the present one."
    )
    replacing = forms.CharField(required=False, widget=forms.HiddenInput)  # a mark of the address that the page had
    field_order = ("name", "address")

    class Meta:
        model = Channel
        fields = ("name", "escalation", "chime")
        error_messages = ChannelForm.Meta.error_messages

    def __init__(self, data: Any, channel: Channel) -> None:
        super().__init__(data, instance=channel)
        self.initial["replacing"] = salted_hmac("channel address", channel.url).hexdigest()
        if channel.kind == Channel.Kind.APPRISE:
            self.fields["chime"].disabled, self.fields["chime"].widget = True, forms.HiddenInput()

    def clean_address(self) -> str:
        url: str = self.cleaned_data["address"]
        seen, present = self.data.get("replacing"), self.initial["replacing"]
        self._merged["replacing"] = present
        if url and seen and seen != present:
            raise forms.ValidationError("Someone changed this after the page was opened. Save again to replace it.")
        return url and check_address(self.instance.kind, url)
