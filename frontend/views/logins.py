"""The first manager, logging in and out, and the list of users."""

from typing import Any
from uuid import UUID

from axes.utils import reset as lift_lockout
from django.contrib import auth, messages
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care import UserError, access
from care.alerts import duty
from care.models import Channel, Device, Site, User
from care.records import audit
from frontend.access import signed_in
from frontend.context import DEVICE
from frontend.forms.managing import FirstManagerForm, NewUserForm, UserForm
from frontend.pages import errors_shown, form_page, posted

LOGS_OUT = "Any other page with this login, such as the desk's, then shows no alerts until someone logs in there."


def set_up(request: HttpRequest) -> HttpResponse:
    if not access.needs_setting_up():
        return redirect("login")
    form = FirstManagerForm(posted(request))
    if form.is_valid():
        with errors_shown(form):
            given = form.cleaned_data
            access.make_first_manager(user := form.save(commit=False), given["code"])
            Site.set(name=given["home"], contact=given["contact"])
            if url := given["contact_address"]:
                Channel.objects.update_or_create(name="Escalation", defaults={"url": url, "escalation": True})
            auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
            return redirect("board")
    return form_page(request, "Welcome to reidweb", form, "Start", intro="Make the first manager's login.")


def log_in(request: HttpRequest) -> HttpResponseBase:
    if not User.objects.exists():
        return redirect("set_up")
    # Django's own `site` would put the host's name in the header.
    return LoginView.as_view(template_name="login.html", extra_context={"site": None})(request)


@require_POST
def log_out(request: HttpRequest) -> HttpResponse:
    if key := request.session.get(DEVICE):
        duty.go_off_duty(UUID(key), signed_in(request))
    auth.logout(request)
    return redirect("login")


def own_password(request: HttpRequest) -> HttpResponse:
    form: Any = PasswordChangeForm(signed_in(request), posted(request))
    if not form.is_valid():
        return form_page(request, "Change your password", form, "Change it", intro=LOGS_OUT)
    auth.update_session_auth_hash(request, form.save())
    audit.note(signed_in(request), "Changed their password")
    messages.success(request, "Your password is changed.")
    return redirect("board")


def users(request: HttpRequest) -> HttpResponse:
    form = NewUserForm(posted(request))
    if form.is_valid():
        user = form.save()
        audit.note(signed_in(request), f"Added the {user.role} {user}")
        return redirect("users")
    return render(request, "users.html", {"users": User.objects.order_by("-is_active", "username"), "form": form})


def edit_user(request: HttpRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    form = UserForm(posted(request), instance=user)
    if form.is_valid():
        with errors_shown(form):
            if user == request.user and form.has_changed():
                raise UserError("Ask another manager to change your own login, so that one is always left.")
            if "is_active" in form.changed_data and not user.is_active:
                user.times_disabled += 1
                for key in Device.objects.filter(user=user).values_list("key", flat=True):
                    duty.go_off_duty(key, user)
            if changes := form.save_changes("times_disabled"):
                audit.note(signed_in(request), f"Changed the login {user}", detail=changes)
            return redirect("users")
    return form_page(request, str(user), form, "Save", links=[("user_password", "Set a new password")], pk=pk)


def user_password(request: HttpRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    form: Any = SetPasswordForm(user, posted(request))
    if not form.is_valid():
        return form_page(request, f"A new password for {user}", form, "Set it", intro=LOGS_OUT)
    form.save()
    lift_lockout(username=user.username)
    if user == request.user:
        auth.update_session_auth_hash(request, user)
    audit.note(signed_in(request), f"Set a new password for {user}")
    messages.success(request, f"{user} has a new password.")
    return redirect("users")
