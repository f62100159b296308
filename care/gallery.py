"""The enrolled residents, as a method knows them."""

from collections import defaultdict

import msgspec

from analysis.method import NO_VERDICT, Descriptors, Method, Verdict, describe_all
from capture.messages import decode_look
from care.blobs import from_blob, to_blob
from care.models import Description, Template


class Residents:
    def __init__(self, method: Method) -> None:
        _describe_missing(method)
        people = defaultdict(list)
        descriptions = Description.objects.filter(version=method.version, rows__gt=0).order_by("template_id")
        for resident_id, blob, rows in descriptions.values_list("template__resident_id", "descriptors", "rows"):
            people[resident_id].append(method.template(from_blob(blob, rows)))
        self.ids: list[int] = list(people)
        self._gallery = method.gallery(list(people.values())) if people else None

    def identify(self, descriptors: Descriptors) -> Verdict:
        return self._gallery.identify(descriptors) if self._gallery else NO_VERDICT


def _describe_missing(method: Method) -> None:
    """So a new method or model never means enrolling again."""
    for template in Template.objects.exclude(descriptions__version=method.version).iterator(10):
        looks = [decode_look(packed).unpack() for packed in msgspec.msgpack.decode(template.looks)]
        descriptors = describe_all(method, looks)
        rows, blob = (0, b"") if descriptors is None else (len(descriptors), to_blob(descriptors))
        template.descriptions.get_or_create(version=method.version, defaults={"rows": rows, "descriptors": blob})
