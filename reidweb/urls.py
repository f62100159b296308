from typing import Any

from channels.sessions import CookieMiddleware
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path, re_path

from frontend.consumers import IngestConsumer, NoSuchSocket, PageConsumer
from frontend.views import board, cameras, history, residents, sightings

urlpatterns = [
    path("", board.board, name="board"),
    path("login/", LoginView.as_view(template_name="login.html"), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("alerts/<int:pk>/resolve/", board.resolve_alert, name="resolve_alert"),
    path("history/", history.history, name="history"),
    path("cameras/", cameras.camera_list, name="cameras"),
    path("cameras/<int:pk>/", cameras.camera_page, name="camera"),
    path("cameras/<int:pk>/colour/", cameras.set_colour, name="camera_colour"),
    path("residents/", residents.resident_list, name="residents"),
    path("residents/<int:pk>/withdraw/", residents.withdraw, name="withdraw"),
    path("sightings/<uuid:pk>/", sightings.sighting, name="sighting"),
    path("sightings/<uuid:pk>/enrol/", sightings.enrol, name="enrol"),
    path("sightings/<uuid:pk>/correct/", sightings.correct, name="correct"),
    path("sightings/<uuid:pk>/me/", sightings.this_is_me, name="this_is_me"),
    path("sightings/<uuid:pk>/picture.png", sightings.track_picture, name="track_picture"),
    path("looks/<int:pk>.png", sightings.look_picture, name="look_picture"),
]

_page: Any = CookieMiddleware(PageConsumer.as_asgi())
_ingest: Any = IngestConsumer.as_asgi()
_refuse: Any = NoSuchSocket.as_asgi()

socket_patterns: list[Any] = [
    path("live/", _page),
    path("live/cameras/<int:camera>/", _page),
    path("ingest/", _ingest),
    re_path("", _refuse),
]
