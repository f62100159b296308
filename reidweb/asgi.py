import gc

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from servestatic import ServeStaticASGI

import reidweb.celery  # noqa: F401 (the app that tasks are queued on)

pages = ServeStaticASGI(get_asgi_application(), root=settings.STATIC_ROOT, prefix=settings.STATIC_URL)

from frontend.body_limit import limit_bodies  # noqa: E402 (needs the apps that the line above loads)
from frontend.lifespan import lifespan  # noqa: E402
from reidweb.urls import socket_patterns  # noqa: E402

application = ProtocolTypeRouter(
    {"http": limit_bodies(pages), "websocket": URLRouter(socket_patterns), "lifespan": lifespan}
)
gc.freeze()  # Or every full collection walks all the libraries' objects, and holds every socket up.
