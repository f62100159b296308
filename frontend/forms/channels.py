from django import forms

from care import UserError
from care.alerts.transports import TRANSPORTS
from care.models import Channel


def check_address(kind: str, url: str) -> str:
    try:
        TRANSPORTS[kind].check(url)
    except (UserError, ValueError) as error:
        raise forms.ValidationError(str(error)) from error
    return url


class ChannelForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Channel
        fields = ("name", "kind", "url", "escalation", "chime")
        help_texts = {"url": "Such as ntfy://server/topic?priority=max, https://server/hook or mqtt://server/topic."}

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        return check_address(self.cleaned_data["kind"], url) if "kind" in self.cleaned_data else url

    def clean_chime(self) -> bool:
        if self.cleaned_data["chime"] and self.cleaned_data.get("kind") == Channel.Kind.APPRISE:
            raise forms.ValidationError("A chime needs a webhook or MQTT.")
        return bool(self.cleaned_data["chime"])
