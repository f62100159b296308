"""The residents' templates, as a method knows them."""

from collections import defaultdict

import msgspec

from analysis.arrays import Floats
from analysis.method import Method, People, describe_all
from capture.messages import decode_look
from care.models import Description, Template
from care.naming.blobs import from_blob, to_blob


def load_people(method: Method) -> tuple[People, People]:
    """The enrolled templates, and those learned since."""
    _describe_missing(method)
    enrolled, learned = defaultdict[int, list[Floats]](list), defaultdict[int, list[Floats]](list)
    descriptions = Description.objects.filter(version=method.version, rows__gt=0).order_by("template_id")
    columns = descriptions.values_list("template__resident_id", "template__learned", "descriptors", "rows")
    for resident_id, is_learned, blob, rows in columns.iterator(20):
        (learned if is_learned else enrolled)[resident_id].append(method.template(from_blob(blob, rows)))
    return enrolled, learned


def _describe_missing(method: Method) -> None:
    """So a new method or model never means enrolling again."""
    for template in Template.objects.exclude(descriptions__version=method.version).iterator(10):
        looks = [decode_look(packed).unpack() for packed in msgspec.msgpack.decode(template.looks)]
        descriptors = describe_all(method, looks, enrolling=True)
        rows, blob = (0, b"") if descriptors is None else (len(descriptors), to_blob(descriptors))
        template.descriptions.get_or_create(version=method.version, defaults={"rows": rows, "descriptors": blob})
