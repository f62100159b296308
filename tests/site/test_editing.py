"""An old page saves only what was changed on it, and never over a change that it did not show."""

from datetime import date, time

import pytest
from django import forms
from django.http import HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlencode

from care.models import ApiToken, AuditEntry, Door, Resident, Site
from frontend.forms.editing import EditForm
from tests.site.browsing import Page, opened
from tests.site.conftest import sighting


@pytest.fixture
def edit_page(rf):
    def page(form):
        response = HttpResponse(render_to_string("form.html", {"form": form, "button": "Save"}))
        response.wsgi_request = rf.get("/")
        return Page(response)

    return page


def as_typed(value):
    if isinstance(value, bool):
        return "on" if value else None
    return f"{value:%H:%M}" if isinstance(value, time) else value


class Editing:
    """One field of one row, through the page that shows it."""

    def __init__(self, row, name, page):
        self.rows, self.name, self._page = type(row).objects.filter(pk=row.pk), name, page
        widgets = {"review_on": forms.DateInput({"type": "date"}, "%Y-%m-%d")}
        widgets["quiet_from"] = forms.TimeInput({"type": "time"}, "%H:%M")
        self._form = forms.modelform_factory(type(row), EditForm, [name], widgets=widgets)

    value = property(lambda self: self.rows.values_list(self.name, flat=True).get())

    def store(self, value):
        self.rows.update(**{self.name: value})

    def open(self, form=None):
        return self._page(form or self._form(None, instance=self.rows.get())).button("Save")

    def save(self, button, *value):
        typed = {self.name: as_typed(*value)} if value else {}
        form = self._form(QueryDict(urlencode(button.data(**typed), doseq=True)), instance=self.rows.get())
        form.changes = form.save_changes() if form.is_valid() else None
        return form


# What the page showed, what another then saved, what is typed, and the second in words.
KINDS = {
    "room": ("4", "East 5", "6", "East 5"),
    "given_by": ("", "Her son", "Herself", "Her son"),
    "unseen_minutes": (None, 60, 1200, "60"),
    "basis": ("consent", "", Resident._meta.get_field("basis").choices[-1][0], "empty"),
    "review_on": (date(2098, 1, 2), date(2099, 3, 4), date(2097, 5, 6), "4 Mar 2099"),
    "quiet_from": (time(22), time(21, 30), time(23, 15), "21:30"),
    "door": (None, 1, 2, "door 1"),
    "detail": ("one\ntwo", "three\nfour", "five", "three\nfour"),
}


@pytest.fixture(params=KINDS)
def kind(request, edit_page, box):
    for pk in (1, 2):
        Door.objects.create(pk=pk, camera=box.camera, name=f"door {pk}", threshold=[])
    model = {"door": ApiToken, "detail": AuditEntry}.get(request.param, Resident)
    editing = Editing(model.objects.create(), request.param, edit_page)
    editing.shown, editing.theirs, editing.mine, editing.words = KINDS[request.param]
    editing.store(editing.shown)
    return editing


def test_a_field_that_was_left_alone_keeps_what_is_stored(kind):
    page = kind.open()
    assert (kind.save(page).changes, kind.value) == ("", kind.shown)
    kind.store(kind.theirs)
    assert (kind.save(page).changes, kind.value) == ("", kind.theirs)


def test_a_clash_is_shown_and_saving_again_replaces_it(kind):
    page = kind.open()
    kind.store(kind.theirs)

    refused = kind.save(page, kind.mine)
    assert f"changed this to “{kind.words}”" in refused.errors[kind.name][0]
    assert kind.value == kind.theirs

    assert f"{kind.words} → " in kind.save(kind.open(refused)).changes
    assert kind.value == kind.mine


def test_a_change_is_no_clash_if_nobody_else_made_one_or_they_made_the_same(kind):
    page = kind.open()
    assert " → " in kind.save(page, kind.mine).changes
    assert (kind.save(page, kind.mine).changes, kind.value) == ("", kind.mine)


@pytest.mark.parametrize("shown", [True, False])
def test_a_tick_box_changes_only_if_it_was_touched(edit_page, shown):
    tick = Editing(Resident.objects.create(may_leave_alone=shown), "may_leave_alone", edit_page)
    page = tick.open()
    assert ("yes → no" if shown else "no → yes") in tick.save(page, not shown).changes
    assert (tick.save(page).changes, tick.value) == ("", not shown)
    assert (tick.save(page, not shown).changes, tick.value) == ("", not shown)


def test_two_managers_settings_are_merged_and_a_secret_stays_out_of_the_trail(client, manager):
    first, second = (opened(client, reverse("settings")).button("Save") for _ in range(2))
    first.tap(client, heartbeat_url="https://monitor.example/secret-key", unseen_minutes=120)
    second.tap(client, contact="The nurse")

    site = Site.get()
    assert (site.unseen_minutes, site.contact, bool(site.heartbeat_url)) == (120, "The nurse", True)
    trail = " ".join(AuditEntry.objects.values_list("detail", flat=True))
    assert "360 → 120" in trail
    assert "secret-key" not in trail


def test_keeping_history_for_less_time_says_what_will_go_and_asks(client, manager):
    sighting(ago_s=10 * 86400)
    asked = Page(opened(client, reverse("settings")).button("Save").tap(client, sighting_days=5))
    assert "1 sighting will be deleted" in asked.text
    assert Site.get().sighting_days == 30

    Site.set(contact="The nurse")
    asked.button("Save, and delete").tap(client)
    assert (Site.get().sighting_days, Site.get().contact) == (5, "The nurse")
    assert "Saved." in opened(client, reverse("settings")).button("Save").tap(client, sighting_days=6).text
