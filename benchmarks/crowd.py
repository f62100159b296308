"""Simulated people's looks, and a site that is filled with them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from multiprocessing import get_context
from uuid import uuid4

import numpy as np

from analysis.method import Entry, Method, Register, Template, Verdict, describe_all
from benchmarks.sites import RunningSite
from capture.messages import PackedLook, encode
from capture.offline import subject_tracks
from evaluation.experiments import crossing, people, some_room
from evaluation.progress import counted
from simulation.home.cast import Member, Mobility

CORES = len(os.sched_getaffinity(0))
PASSWORD = "only for a benchmark"

Looks = list[PackedLook]


def _looks(member: Member) -> Looks:
    film = replace(crossing(member, some_room(member, 1, lit=True), 1), start_s=0.8, seconds=2, give_floor=True)
    return [PackedLook.of(look) for looks in subject_tracks(film, enrolling=True) for look in looks]


def crowd(count: int) -> list[Looks]:
    """Each person's few looks, in colour and at the camera's full size."""
    members = people(count + count // 10 + 1, Mobility.WALKS)
    with get_context("spawn").Pool(CORES) as pool:
        filmed = pool.imap(_looks, members, 8)
        return [looks for _, looks in zip(counted(members, "filming"), filmed, strict=True) if looks][:count]


def templates(method: Method, everyone: Sequence[Looks]) -> list[Template]:
    described = (describe_all(method, [look.unpack() for look in looks]) for looks in everyone)
    return [method.template(descriptors) for descriptors in described if descriptors is not None]


def earlier_today(register: Register, known: Sequence[Template], count: int) -> Iterator[tuple[Template, Verdict]]:
    """Tracks of the same people, each judged as that person's first is."""
    firsts = [Entry(n, template, n, str(n), -600 - 8 * n, -600 - 8 * n) for n, template in enumerate(known)]
    verdicts = [register.judge(first, first.template) for first in firsts]
    for number in range(count):
        template = known[number % len(known)]
        noise = np.random.default_rng(number).standard_normal(template.shape, np.float32)
        yield template * (1 + 0.02 * noise), verdicts[number % len(known)]


def join(site: RunningSite) -> None:
    """Let this process use the site's models."""
    from reidweb.services.site import load_django

    os.environ.update(site.env, DJANGO_SETTINGS_MODULE="reidweb.settings")
    load_django()


def furnish(cameras: int, residents: Sequence[Looks]) -> list[str]:
    """Add cameras, a manager and enrolled residents. Returns the cameras' tokens."""
    from care.cameras.configuration import issue_token
    from care.demo import consenting
    from care.models import Camera, User
    from care.residents.enrolment import add_template

    User.objects.create_user("manager", password=PASSWORD, role=User.Role.MANAGER)
    for number, looks in enumerate(residents, 1):
        packed = [encode(look.without_colour()) for look in looks]
        add_template(consenting(f"Simulated resident {number}"), packed * 3, ["standing front"] * len(packed))
    return [issue_token(Camera(name=f"Camera {n}", room=f"Room {n}", simulated=True)) for n in range(cameras)]


def fill_template_list(method: Method, known: Sequence[Template], count: int) -> None:
    from django.utils import timezone

    from care import bulk
    from care.models import Camera, Site, Track
    from care.naming.blobs import to_blob
    from care.naming.gallery import load_people
    from care.naming.register_copy import keep_claim, this_transaction

    cameras, tracks, stamp = list(Camera.objects.all()), [], this_transaction()
    people = load_people(method)
    assert people
    for number, (template, verdict) in enumerate(earlier_today(method.register(*people), known, count)):
        camera = cameras[number % len(cameras)]
        at = timezone.now() - timedelta(seconds=600 + 8 * number)
        track = Track(id=uuid4(), camera=camera, room=camera.room, started_at=at, seen_at=at, ended=True)
        keep_claim(track, verdict.claim)
        track.listed_in = stamp
        track.certainty, track.resident_id = verdict.certainty, verdict.person
        track.template, track.template_rows, track.template_version = to_blob(template), len(template), method.version
        tracks.append(track)
    bulk.insert_new(tracks)
    Site.gallery_changed()
