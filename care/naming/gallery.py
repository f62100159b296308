"""The residents' templates, as a method knows them. A new method or model never means enrolling again."""

from collections import defaultdict

import msgspec
from django.db import transaction
from django.db.models import Case, QuerySet, Value, When

from analysis.arrays import Floats
from analysis.calibration.crowns import crown_of
from analysis.method import Method, People, describe_all
from capture.messages import decode_look
from care.cameras import calibration
from care.models import Description, Template
from care.naming.blobs import from_blob, to_blob

AT_ONCE = 3  # enrolments under another version; more would hold live looks up, and are left to `catching_up`


def load_people(method: Method) -> tuple[People, People] | None:
    """The enrolled templates, and those learned since.

    None while any enrolment is yet to be described again, since someone who is missing could lend another their name.
    """
    Description.objects.filter(rows=0).exclude(version=method.version).delete()  # So that 0 means now, to pages.
    new = Template.objects.filter(descriptions=None)
    for pk in [*new.values_list("pk", flat=True), *undescribed(method).values_list("pk", flat=True)[:AT_ONCE]]:
        describe(method, pk)
    if undescribed(method).exists():
        return None
    enrolled, learned = defaultdict[int, list[Floats]](list), defaultdict[int, list[Floats]](list)
    descriptions = Description.objects.filter(version=method.version, rows__gt=0).order_by("template_id")
    columns = descriptions.values_list("template__resident_id", "template__learned", "descriptors", "rows")
    for resident_id, is_learned, blob, rows in columns.iterator(20):
        (learned if is_learned else enrolled)[resident_id].append(method.template(from_blob(blob, rows)))
    return enrolled, learned


def undescribed(method: Method, learned: bool = False) -> QuerySet[Template]:
    """Those that only another method or model has described."""
    described = Template.objects.filter(learned=learned).exclude(descriptions=None)
    return described.exclude(descriptions__version=method.version).order_by("pk")


def miscalibrated(method: Method) -> QuerySet[Description]:
    """Those whose camera has been corrected since. They serve until they are replaced."""
    known = calibration.stored()
    cameras = {each.mount.camera for each in known.findings}
    stamp = Case(*(When(template__camera=each, then=Value(known.stamp(each))) for each in cameras), default=Value(""))
    return Description.objects.filter(version=method.version).exclude(calibration=stamp).order_by("template__learned")


def describe(method: Method, pk: int) -> None:
    """Another worker may have just done so, or a manager erased it."""
    row, known = Template.objects.filter(pk=pk), calibration.stored()
    if not (template := row.first()):
        return
    stamp = known.stamp(template.camera_id)
    if Description.objects.filter(template=pk, version=method.version, calibration=stamp).exists():
        return
    looks = [decode_look(each).unpack() for each in msgspec.msgpack.decode(template.looks)]
    corrected = [known.corrected(look, template.camera_id, enrolment=not template.learned) for look in looks]
    descriptors = describe_all(method, corrected, enrolling=True)
    facts = {"rows": 0} if descriptors is None else {"rows": len(descriptors), "descriptors": to_blob(descriptors)}
    with transaction.atomic():
        if row.update(crowns=msgspec.msgpack.encode([crown for look in looks if (crown := crown_of(look))])):
            Description.objects.update_or_create(
                {**facts, "calibration": stamp}, template_id=pk, version=method.version
            )
