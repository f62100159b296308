"""What a restored database takes over. Here a deletion stands for the restore; tests/system has the real one."""

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from psycopg.conninfo import make_conninfo

from care import handover
from care.alerts.notices import notices
from care.models import Alert, Resident, Track
from tests.site.conftest import ADA

pytestmark = pytest.mark.django_db(transaction=True)


def as_it_was():
    where = connection.get_connection_params()
    return handover.read(make_conninfo(**{name: where[name] for name in ("host", "user", "dbname")}))


@pytest.mark.parametrize("name_in_backup", ["Ada", "Someone Else"])
def test_open_alerts_ring_again_and_never_under_another_residents_name(client, carer, box, name_in_backup):
    ada, now = box.enrols("Ada", ADA), timezone.now()
    left = box.sees_leave(box.sees(*ADA))
    Alert.objects.create(kind="missing", resident=ada, at=now, raised_at=now, claimed_at=now, claimed_by=carer)
    old = as_it_was()
    for model in (Alert, Track):
        model.objects.all().delete()
    Resident.objects.update(name=name_in_backup)

    handover.take_over(old)

    exit, missing = notices(Alert.objects.open().order_by("pk"))
    assert (exit.alert.pk, bool(exit.tracks[0].silhouette)) == (left.pk, True)
    assert exit.residents == missing.residents == [ada.pk] * (name_in_backup == "Ada")
    assert "Ada" in missing.title + missing.detail
    for notice in (exit, missing):
        assert notice.alert.ring
        assert notice.title in client.get(reverse("alert", args=[notice.alert.pk])).text


def test_an_alert_that_was_resolved_after_the_backup_does_not_ring_again(box):
    box.sees_leave(worker=False)
    Alert.objects.update(resolved_at=timezone.now(), outcome="safe")
    old = as_it_was()
    Alert.objects.update(resolved_at=None, outcome="")

    handover.take_over(old)

    assert (Alert.objects.get().outcome, Alert.objects.open().count()) == ("safe", 0)
