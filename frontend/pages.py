"""What many views share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from care import UserError


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


@contextmanager
def errors_shown(where: forms.BaseForm | HttpRequest) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        if isinstance(where, HttpRequest):
            messages.error(where, str(error))
        else:
            where.add_error(None, str(error))


def form_page(request: HttpRequest, title: str, form: forms.BaseForm, button: str, **context: Any) -> HttpResponse:
    return render(request, "form.html", {"title": title, "form": form, "button": button, **context})


def confirmation_page(
    request: HttpRequest, question: str, losses: Iterable[str], button: str, **context: Any
) -> HttpResponse:
    """Whatever cannot be undone says what will go, and asks. The answer is a POST to this address with `sure`."""
    return render(request, "confirm.html", {"title": question, "losses": losses, "button": button, **context})


def back(request: HttpRequest) -> HttpResponse:
    """To the page on which the button was."""
    page = request.headers.get("Referer", "")
    return redirect(page if url_has_allowed_host_and_scheme(page, {request.get_host()}) else "/")
