import gc

from asgiref.sync import SyncToAsync
from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.db import connections
from servestatic import ServeStaticASGI

import reidweb.celery  # noqa: F401 (the app that tasks are queued on)

pages = ServeStaticASGI(get_asgi_application(), root=settings.STATIC_ROOT, prefix=settings.STATIC_URL)

from frontend.body_limit import limit_bodies  # noqa: E402 (needs the apps that the line above loads)
from frontend.lifespan import lifespan  # noqa: E402
from reidweb.urls import socket_patterns  # noqa: E402


def _leave_the_pool() -> None:
    """Slow pages, such as exports, may hold all of the pool's connections, and an exit must not wait for one."""
    own = connections["default"] = connections.create_connection("default")
    options = own.settings_dict["OPTIONS"] | {"pool": None}
    own.settings_dict = own.settings_dict | {"CONN_MAX_AGE": None, "OPTIONS": options}


SyncToAsync.single_thread_executor.submit(_leave_the_pool).result()  # the thread that every socket shares
application = ProtocolTypeRouter(
    {"http": limit_bodies(pages), "websocket": URLRouter(socket_patterns), "lifespan": lifespan}
)
gc.freeze()  # Or every full collection walks all the libraries' objects, and holds every socket up.
