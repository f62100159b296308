"""What a restored database takes over. Here a deletion stands for the restore; tests/system has the real one."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from psycopg.conninfo import make_conninfo

from care import handover
from care.alerts.duty import phones_on_duty
from care.alerts.notices import notices
from care.doors import outings
from care.doors.returns import check_outings
from care.health.account import account
from care.models import Alert, Device, Outing, Passage, Resident, Track
from tests.site.conftest import ADA, later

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
    assert "Ada" not in repr(account()), "installers read Health"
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


def test_a_garden_timer_rings_only_if_it_was_still_running(box):
    box.door(garden_minutes=10)
    ended, running = box.reports_exit(), box.reports_exit()
    Alert.objects.filter(pk=ended.pk).update(cancelled=True)
    old = as_it_was()
    Alert.objects.update(cancelled=False)
    Alert.objects.filter(pk=running.pk).delete()

    with later(minutes=11):
        handover.take_over(old)
        assert list(Alert.objects.open()) == [running]
    assert list(Passage.objects.values_list("garden", flat=True)) == [True, True]


@pytest.mark.parametrize("late_already", [False, True])
def test_whoever_is_out_is_expected_back_once_and_whoever_is_back_is_not(carer, late_already):
    out, back = (Resident.objects.create(name=name) for name in ("Ada", "Bea"))
    for each in (back, out):
        outings.sign_out(each, outings.Plan(timezone.now() + timedelta(hours=1), "Jo"), carer)
    outings.sign_in(back, carer)
    with later(hours=2):
        if late_already:
            check_outings()
        old = as_it_was()
        Alert.objects.all().delete()
        out.outings.all().delete()
        Outing.objects.update(ended_at=None)

        handover.take_over(old)
        check_outings()

        (late,) = notices(Alert.objects.open())
    assert (late.title, "Jo" in late.detail) == ("Ada is late back", True)


def test_a_phone_that_has_gone_off_duty_since_the_backup_stays_off(carer):
    on_duty = {"on_duty_until": timezone.now() + timedelta(hours=1)}
    _, still_on = (
        Device.objects.create(key=uuid4(), user=carer, subscription={"endpoint": ""}, **state)
        for state in ({}, on_duty)
    )
    old = as_it_was()
    Device.objects.update(**on_duty)

    handover.take_over(old)

    assert phones_on_duty() == [still_on]
