"""Set the demo up as an installer and a manager would set up the simulated home. It never reads the ground truth."""

import sys

from django.db import transaction

from capture.messages import PackedLook, encode
from capture.offline import subject_tracks
from care.demo import consenting
from care.enrolment import add_template
from care.models import Camera, Exit, Resident, Track
from simulation.home.day import Home
from simulation.home.layout import exit_threshold
from simulation.home.rooms import Room


def furnish() -> None:
    Camera.objects.update(simulated=True)
    Track.objects.all().delete()  # The day starts again.
    hall = Camera.objects.get(name=Room.HALL)
    Exit.objects.update_or_create(camera=hall, name="the front door", defaults={"threshold": exit_threshold()})
    home = Home()
    for number, member in enumerate(home.enrolled, 1):
        if Resident.objects.filter(name=member.name).exists():
            continue
        print(f"Enrolling {member.name}, in another day's clothes.", file=sys.stderr)
        resident = consenting(member.name)
        resident.room, resident.simulated = str(number), True
        with transaction.atomic():
            for looks in subject_tracks(home.enrolment(member), enrolling=True):
                add_template(resident, [encode(PackedLook.of(look)) for look in looks])
