"""Who may use a view. Each address in `reidweb.urls` is wrapped in one of these."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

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
            return once(request, lambda: view(request, **arguments))

        return guarded

    return guard


anyone = login_not_required
any_login = _only(*Role)
carers = _only(Role.CARER, Role.MANAGER)
installers = _only(Role.INSTALLER, Role.MANAGER)
managers = _only(Role.MANAGER)
