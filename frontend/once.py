"""An action happens once. A second tap, or a reload, gets the answer that the first one got.

Django masks the CSRF token anew for each page that it renders, so the token tells one showing of a form from the next.
A live page keeps the token that it came with (`static/morph.js`), and each answer is a new page.
"""

import base64
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import msgspec
from cryptography.fernet import Fernet
from django.contrib import messages
from django.contrib.messages.storage import default_storage
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone

from care.alerts.notices import when
from care.models import Submission
from frontend.pages import back

PAGE_TOKEN = "csrfmiddlewaretoken"
SAME_TAP = timedelta(seconds=10)  # whoever sends it again after this may mean it, and so is told


class Answer(msgspec.Struct):
    status: int
    headers: dict[str, str]
    content: bytes


def once(request: HttpRequest, act: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    if PAGE_TOKEN not in request.POST:
        return act()
    key = _fingerprint(request)
    cipher = Fernet(base64.urlsafe_b64encode(key))
    with _in_turn(request.path):
        submission, first = Submission.objects.get_or_create(digest=hashlib.sha256(key).hexdigest())
        if not first:
            return _answer_again(request, submission, cipher)
        try:
            response = act()
        except Http404:
            messages.warning(request, "Nothing was done: that has been removed since the page was opened.")
            response = redirect("board")
        except Exception:
            submission.delete()  # So that it can be tried again.
            raise
        _save_session(request, response)
        if isinstance(response, HttpResponse):
            answer = Answer(response.status_code, dict(response.headers), response.content)
            Submission.objects.filter(pk=submission.pk).update(answer=cipher.encrypt(msgspec.msgpack.encode(answer)))
        return response


def _answer_again(request: HttpRequest, submission: Submission, cipher: Fernet) -> HttpResponse:
    if submission.answer:
        answer = msgspec.msgpack.decode(cipher.decrypt(bytes(submission.answer)), type=Answer)
        if "Location" not in answer.headers:
            return HttpResponse(answer.content, status=answer.status, headers=answer.headers)
        response: HttpResponse = redirect(answer.headers["Location"])
        if timezone.now() - submission.at < SAME_TAP:
            return response
    else:  # It was long ago, or the server was stopped in the middle of it.
        response = back(request)
    sent = f"That was already sent at {when(submission.at)}, so it was not done a second time."
    messages.warning(request, f"{sent} If it is still needed, do it from this page.")
    return response


def _fingerprint(request: HttpRequest) -> bytes:
    """Of all that was sent, since going back and typing something else is another action."""
    uploads = hashlib.sha256()
    for file in request.FILES.values():
        for chunk in file.chunks():  # type: ignore[union-attr]
            uploads.update(chunk)
        file.seek(0)  # type: ignore[union-attr]
    sent = [request.user.pk, request.get_full_path(), sorted(request.POST.lists()), uploads.digest()]
    return hashlib.sha256(msgspec.msgpack.encode(sent)).digest()


def _save_session(request: Any, response: HttpResponseBase) -> None:
    """The middleware would, but not if the browser has hung up, as it does at a second tap."""
    request._messages.update(response)
    request._messages = default_storage(request)
    if request.session.modified and request.session.session_key:
        request.session.save()


@contextmanager
def _in_turn(address: str) -> Iterator[None]:
    """A second tap waits for the first, and so does another person's at the same form, which then sees what changed.

    It is no transaction, which would hold rows while a page is drawn.
    """
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [address])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [address])
