"""Django's and Celery's settings, all derived from `reidweb.config`."""

import os
from datetime import timedelta
from pathlib import Path

import dj_database_url

from reidweb.folders import ASSETS, SiteFolder

_site = SiteFolder()
_config = _site.config

METHOD = _config.method
PROTOTYPES = Path(_config.prototypes).absolute() if _config.prototypes else None
DEMO = _config.demo
DEMO_OWN_NAME = (_config.demo and _config.demo_name) or None  # set for `demo --camera`
SITE_FOLDER, AUTOMATIC_BACKUPS = _site.path, _site.backups
EMBEDDED_DATABASE = not _site.outside_database
NETWORK_NAME = _config.network
AUTHORITY = _site.authority if NETWORK_NAME and not _config.certificate else None
PUSH_SERVICES = (".fcm.googleapis.com", ".push.apple.com", ".push.services.mozilla.com", ".notify.windows.com")

SECRET_KEY = _site.secret_key()
DEBUG = False
ALLOWED_HOSTS = [NETWORK_NAME] if NETWORK_NAME else ["127.0.0.1", "localhost"]
TIME_ZONE = _config.zone
LANGUAGE_CODE = "en-gb"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "axes",
    "care",
    "frontend",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "frontend.middleware.browser_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
ROOT_URLCONF = "reidweb.urls"
STATIC_URL = "/static/"
STATIC_ROOT = ASSETS / "static"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "frontend.context.every_page",
            ]
        },
    }
]

AUTH_USER_MODEL = "care.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT, AXES_COOLOFF_TIME, AXES_LOCKOUT_TEMPLATE = 6, timedelta(minutes=5), "locked_out.html"
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # One person's guesses must not lock the night staff out.
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "board"
# Cookies ignore the port, so the demo and a real site on one computer need different names.
SESSION_COOKIE_NAME = f"reidweb-{_site.path.name}-session"
CSRF_COOKIE_NAME = f"reidweb-{_site.path.name}-csrf"
if NETWORK_NAME:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS, SECURE_HSTS_PRELOAD = 30 * 86400, True, True
else:  # These four ask for TLS, and on loopback nothing leaves the computer.
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W008", "security.W012", "security.W016"]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": dj_database_url.parse(_site.database_url, conn_max_age=None, conn_health_checks=True)}
# Django turns prepared statements off. They spare the planning of the queries that `care.bulk` makes for each look.
DATABASES["default"].setdefault("OPTIONS", {}).setdefault("prepare_threshold", 5)
if os.environ.get("REIDWEB_PROCESS") == "web":
    # Each request has a thread of its own, and a lasting connection would be left behind with it.
    DATABASES["default"]["CONN_MAX_AGE"] = 0
    DATABASES["default"]["OPTIONS"]["pool"] = {"min_size": 2, "max_size": 8, "timeout": 5}

BROKER, BROKER_PATIENCE = _site.broker_url, {"socket_timeout": 2, "socket_connect_timeout": 2}
# The list-based layer blocks on reads, which redis-py 8 ends after five idle seconds.
CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": BROKER, **BROKER_PATIENCE}]},
    }
}

CELERY_BROKER_URL = BROKER.replace("unix://", "redis+socket://")
if BROKER.startswith("rediss://"):  # Or Celery would accept any certificate.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required"}
# Boxes resend what is lost, so the broker need not keep a second copy of each task that a worker has taken.
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {"ack_emulation": False}
if os.environ.get("REIDWEB_PROCESS") == "web":  # Ingest must not wait long for the broker.
    CELERY_BROKER_TRANSPORT_OPTIONS |= {**BROKER_PATIENCE, "max_retries": 0}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_SERIALIZER = "msgpack"
CELERY_ACCEPT_CONTENT = ["msgpack"]
CELERY_TASK_IGNORE_RESULT = True
CELERY_TIMEZONE = "UTC"
CELERY_TASK_DEFAULT_PRIORITY = 3  # as care.queue.Priority.LIVE
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_DB_REUSE_MAX = 100_000  # or Celery reconnects for every task
CELERY_BEAT_SCHEDULE = {
    "pulse": {"task": "care.tasks.pulse", "schedule": 5, "options": {"expires": 15}},
    "clean_up": {"task": "care.tasks.clean_up", "schedule": 60, "options": {"expires": 60}},
    "ask": {"task": "care.tasks.ask", "schedule": 60, "options": {"expires": 60}},
    "learn": {"task": "care.tasks.learn", "schedule": 3600, "options": {"expires": 3600}},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "timed": {"class": "reidweb.logs.Discreet", "format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},  # Its warnings quote the addresses that were asked for.
        "uvicorn": {"handlers": [], "level": "WARNING", "propagate": True},
        # These quote usernames, and addresses that hold passwords.
        **{name: {"level": "CRITICAL"} for name in ("axes", "apprise", "urllib3")},
    },
}
