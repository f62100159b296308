from celery import Celery
from celery.signals import worker_init

app = Celery("reidweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["care"])
app.set_default()  # so that every thread queues on it


@worker_init.connect
def _rehearse(**_: object) -> None:
    from django.conf import settings

    from analysis.methods import load_method
    from reidweb.rehearsal import rehearse_worker

    rehearse_worker(load_method(settings.METHOD, settings.PROTOTYPES))
