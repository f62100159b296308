from celery import Celery

app = Celery("reidweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["care"])
app.set_default()  # so that every thread queues on it
