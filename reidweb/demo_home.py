"""Set the demo up as an installer and a manager would set up the simulated home. It never reads the ground truth."""

import sys
import time
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from analysis.methods import load_method
from care.cameras.status import camera_faults
from care.demo import consenting, forget_what_happened
from care.models import Camera, Door, Resident, Site, Track
from care.residents.enrolment_recordings import enrol_from
from simulation.home.cast import Mobility
from simulation.home.day import Home
from simulation.home.layout import FRONT_DOOR, exit_threshold
from simulation.home.rooms import Room


def furnish() -> None:
    Camera.objects.update(simulated=True)
    if Track.objects.exists():  # Or someone who went out in the last run would be in two places.
        print("The simulated day begins again, so the last one's sightings and alerts are cleared.", file=sys.stderr)
    forget_what_happened()
    hall = Camera.objects.get(name=Room.HALL)
    drawn = {"threshold": exit_threshold(), "tested_at": timezone.now()}
    Door.objects.update_or_create(camera=hall, name=FRONT_DOOR, defaults=drawn)
    Site.set(name="Simulated home", contact="the nurse on call (simulated)")
    home = Home()
    for number, member in enumerate(home.enrolled, 1):
        if Resident.objects.filter(name=member.name).exists():
            continue
        print(f"Enrolling {member.name}, in another day's clothes.", file=sys.stderr)
        resident = consenting(member.name)
        resident.room, resident.simulated = str(number), True
        resident.cannot_walk = member.mobility == Mobility.WHEELCHAIR
        enrol_from(home.enrolment(member), resident, load_method(settings.METHOD, settings.PROTOTYPES), True)


def begin_the_day(cue: Path) -> None:
    """Once every camera and a worker are working, or the first visitor would come in unseen."""
    began = timezone.now()
    while (site := Site.get()).pulse_at is None or site.pulse_at < began or any(camera_faults(site).values()):
        time.sleep(0.2)
    connection.close()
    cue.touch()
