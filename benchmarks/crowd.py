"""Simulated people's looks, and a site that is filled with them."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from multiprocessing import get_context
from uuid import uuid4

import numpy as np

from analysis.method import Claim, Method, describe_all
from benchmarks.sites import RunningSite
from capture.messages import PackedLook, encode
from capture.offline import subject_tracks
from capture.progress import counted
from simulation.experiments import crossing, people, some_room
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


def templates(method: Method, everyone: Sequence[Looks]) -> list[np.ndarray]:
    described = (describe_all(method, [look.unpack() for look in looks]) for looks in everyone)
    return [method.template(descriptors) for descriptors in described if descriptors is not None]


def unlike_today(template: np.ndarray, number: int) -> np.ndarray:
    """An earlier sighting of someone else: the template's numbers, each a little changed."""
    noise = np.random.default_rng(number).standard_normal(template.shape, np.float32)
    return np.asarray(template * np.exp(0.3 * noise), np.float32)


def join(site: RunningSite) -> None:
    """Let this process use the site's models."""
    from reidweb.services.site import load_django

    os.environ.update(site.env, DJANGO_SETTINGS_MODULE="reidweb.settings")
    load_django()


def furnish(cameras: int, residents: Sequence[Looks]) -> list[str]:
    """Add cameras, a manager and enrolled residents. Returns the cameras' tokens."""
    from care.cameras import issue_token
    from care.demo import consenting
    from care.enrolment import add_template
    from care.models import Camera, User

    User.objects.create_user("manager", password=PASSWORD, role=User.Role.MANAGER)
    for number, looks in enumerate(residents, 1):
        packed = [encode(look.without_colour()) for look in looks]
        add_template(consenting(f"Simulated resident {number}"), packed * 3, ["standing front"] * len(packed))
    return [issue_token(Camera(name=f"Camera {n}", room=f"Room {n}", simulated=True)) for n in range(cameras)]


def fill_template_list(method: Method, known: Sequence[np.ndarray], count: int) -> None:
    from django.utils import timezone

    from care import bulk
    from care.blobs import to_blob
    from care.models import Camera, Site, Track
    from care.template_list import this_transaction

    cameras, tracks, stamp = list(Camera.objects.all()), [], this_transaction()
    for number in range(count):
        template, camera = unlike_today(known[number % len(known)], number), cameras[number % len(cameras)]
        at = timezone.now() - timedelta(seconds=600 + 8 * number)
        track = Track(id=uuid4(), camera=camera, room=camera.room, started_at=at, seen_at=at, ended=True)
        track.claim, track.listed_in = vars(Claim()), stamp
        track.template, track.template_rows, track.template_version = to_blob(template), len(template), method.version
        tracks.append(track)
    bulk.insert_new(tracks)
    Site.gallery_changed()
