from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

Handler = Callable[[HttpRequest], HttpResponse]


def browser_policy(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        # A page from the cache would pass an old sighting off as a fresh one.
        response.headers.setdefault("Cache-Control", "no-store")
        # A page's reread that set out before a login or a new password must not clear the cookie that has come since.
        if request.method == "GET" and not request.session.session_key:
            response.cookies.pop(settings.SESSION_COOKIE_NAME, None)
        return response

    return respond
