"""An action happens once. A second tap, or a reload, gets the answer that the first one got.

Django masks the CSRF token anew for each page that it renders, so the token tells one showing of a form from the next.
"""

import base64
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
from cryptography.fernet import Fernet
from django.contrib import messages
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from care.models import Submission
from frontend.pages import back

PAGE_TOKEN = "csrfmiddlewaretoken"


class Answer(msgspec.Struct):
    status: int
    headers: dict[str, str]
    content: bytes


def once(request: HttpRequest, act: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    if PAGE_TOKEN not in request.POST:
        return act()
    key = _fingerprint(request)
    digest, cipher = hashlib.sha256(key).hexdigest(), Fernet(base64.urlsafe_b64encode(key))
    with _alone(digest):
        submission, first = Submission.objects.get_or_create(digest=digest)
        if submission.answer:
            answer = msgspec.msgpack.decode(cipher.decrypt(bytes(submission.answer)), type=Answer)
            return HttpResponse(answer.content, status=answer.status, headers=answer.headers)
        if not first:
            messages.warning(request, "That was sent before, so it was not done again.")
            return back(request)
        try:
            response = act()
        except Http404:
            messages.warning(request, "Nothing was done: that has been removed since the page was opened.")
            response = redirect("board")
        except Exception:
            submission.delete()  # So that it can be tried again.
            raise
        assert isinstance(response, HttpResponse)
        answer = Answer(response.status_code, dict(response.headers), response.content)
        Submission.objects.filter(pk=digest).update(answer=cipher.encrypt(msgspec.msgpack.encode(answer)))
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


@contextmanager
def _alone(digest: str) -> Iterator[None]:
    """A second tap waits here for the first. It is no transaction, which would hold rows while a page is drawn."""
    lock = [int(digest[:15], 16)]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", lock)
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", lock)
