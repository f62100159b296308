"""Who may use a view. Each address in `reidweb.urls` is wrapped in one of these."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from care.models import User
from frontend.once import once

View = Callable[..., HttpResponseBase]
Role = User.Role


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def _only(*roles: Role) -> Callable[[View], View]:
    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if signed_in(request).role not in roles:
                raise PermissionDenied
            response = once(request, lambda: view(request, **arguments))
            # Logging in leads on to the address that was refused, which may have been a button's.
            return redirect("board") if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED else response

        return guarded

    return guard


anyone = login_not_required
any_login = _only(*Role)
carers = _only(Role.CARER, Role.MANAGER)
installers = _only(Role.INSTALLER, Role.MANAGER)
managers = _only(Role.MANAGER)
