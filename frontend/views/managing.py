"""The home's settings, and its API tokens."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from care import access
from care.models import ApiToken, Site
from care.records import audit, retention
from frontend.access import signed_in
from frontend.forms.managing import ApiTokenForm, SiteForm
from frontend.once import PAGE_TOKEN
from frontend.pages import confirmation_page, form_page, posted


def manage(request: HttpRequest) -> HttpResponse:
    return render(request, "manage.html")


def site_settings(request: HttpRequest) -> HttpResponse:
    form = SiteForm(posted(request), instance=Site.get())
    if not form.is_valid():
        return form_page(request, "Settings", form, "Save")
    if "sure" not in request.POST and (losses := _losses(form)):
        about = {name: value for name, value in request.POST.items() if name != PAGE_TOKEN}
        question = "Keep things for a shorter time?"
        return confirmation_page(request, question, losses, "Save, and delete", about=about, cancel=request.path)
    if changes := form.save_changes():
        audit.note(signed_in(request), "Changed the settings", detail=changes)
    messages.success(request, "Saved.")
    return redirect("manage")


def _losses(form: SiteForm) -> list[str]:
    shortened = {name for name in form.Meta.retention if form.cleaned_data[name] < form.initial[name]}
    lost = retention.losses(form.instance) if shortened & {"sighting_days", "audit_months"} else []
    if shortened & {"look_hours", "stranger_minutes"}:
        lost.append("Sightings' body measurements that are older than the new limit")
    return [f"{each} will be deleted." for each in lost]


def api_tokens(request: HttpRequest) -> HttpResponse:
    form, token = ApiTokenForm(posted(request)), ""
    if form.is_valid():
        token = access.issue_api_token(form.save(commit=False))
        what = f"a keypad's token for {form.instance.door}" if form.instance.door else "an API token"
        audit.note(signed_in(request), f"Gave {form.instance} {what}")
        form = ApiTokenForm()
    holders = ApiToken.objects.select_related("door")
    return render(request, "api_tokens.html", {"holders": holders, "form": form, "token": token})


def revoke_api_token(request: HttpRequest, pk: int) -> HttpResponse:
    holder = get_object_or_404(ApiToken, pk=pk)
    if "sure" not in request.POST:
        loss = f"Openings of {holder.door} will no longer excuse anyone." if holder.door else "It will read nothing."
        losses = [f"{holder} is shut out at once, until it is given a new token.", loss]
        return confirmation_page(request, f"Revoke {holder}?", losses, "Revoke it", cancel=reverse("api_tokens"))
    holder.delete()
    audit.note(signed_in(request), f"Revoked the API token of {holder}")
    return redirect("api_tokens")
