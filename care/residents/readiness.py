"""How well each person is enrolled, and what to do next."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from analysis.look import Posture
from care.models import Resident, Template
from care.naming import answers

LOOKS_A_VIEW = 3
VIEWS = {
    "standing front": "Walk toward the camera",
    "standing side": "Walk across the camera's view",
    "standing back": "Walk away from the camera",
    "seated front": "Sit facing the camera",
    "seated side": "Sit side-on to the camera",
}
ENOUGH_LOOKS = 10


def view_name(posture: str, side: str) -> str:
    return f"{posture} {side}"


@dataclass(frozen=True)
class Step:
    view: str
    instruction: str
    done: bool


@dataclass(frozen=True)
class Coverage:
    resident: Resident
    views: Counter[str]
    disputed: bool = False  # a carer has said that a sighting they were enrolled from is someone else
    on_trial: bool = False  # enrolled by one carer's answer

    @property
    def steps(self) -> list[Step]:
        """A wheelchair hides the back, so it is never asked for."""
        if self.resident.cannot_walk or (self.has(Posture.SEATED) and not self.has(Posture.STANDING)):
            wanted = ["seated front", "seated side"]
        else:
            wanted = ["standing front", "standing side", "standing back", *["seated front"] * (not self.resident.staff)]
        return [Step(view, VIEWS[view], self.views[view] >= LOOKS_A_VIEW) for view in wanted]

    def has(self, posture: Posture) -> bool:
        return any(view.startswith(posture) for view in +self.views)

    @property
    def state(self) -> str:
        if not self.views.total():
            return "Not enrolled"
        if self.disputed:
            return "In doubt"
        if self.on_trial:
            return "On trial"
        ready = self.views.total() >= ENOUGH_LOOKS and sum(not step.done for step in self.steps) <= 1
        return "Ready" if ready else "Weak"

    @property
    def opens_doors_to_alerts(self) -> str:
        """Why exits fire for other people on their account. Empty if they do not."""
        resident = self.resident
        postures = [Posture.SEATED] if resident.cannot_walk else [Posture.STANDING, Posture.SEATED]
        missing = [posture for posture in postures if self.on_trial or not self.has(posture)]
        if resident.staff or resident.may_leave_alone or not missing:
            return ""
        who = "anyone" if len(missing) == 2 else f"anyone {'on foot' if missing[0] == 'standing' else 'seated'}"
        why = f"{resident.name} is not enrolled {' or '.join(missing)}"
        why = f"only one carer has named {resident.name}" if self.on_trial else why
        return f"Doors alert for {who} who was not seen to come in, since {why}."

    @property
    def next_step(self) -> str:
        resident = self.resident
        if not resident.has_authority:
            return (
                "Their consent has ended. If they agree again, tap Edit." if resident.guest else "Record the authority."
            )
        if self.disputed:
            return "A carer says that they were enrolled from someone else. Tap Enrol, and check."
        if resident.review_on and resident.review_on <= timezone.localdate() and not resident.guest:
            return "Review the authority."
        if not self.views.total():
            return f"Enrol them at a camera{'' if resident.staff else ', or let a carer name them'}."
        if self.on_trial:
            return "Another carer will be asked who they are. Or enrol them at a camera."
        if self.opens_doors_to_alerts and not self.has(Posture.STANDING) and not resident.cannot_walk:
            return "Enrol them standing, or record that they cannot walk."
        lead = "One more view would help" if self.state == "Ready" else "Enrol again"
        return next((f"{lead}: {step.instruction.lower()}." for step in self.steps if not step.done), "")


def usable_enrolments() -> QuerySet[Template]:
    """A method that needs colour can make nothing of looks that were kept for another."""
    return Template.objects.filter(learned=False).exclude(descriptions__rows=0)


def disputed_enrolments() -> QuerySet[Template]:
    """Those from a sighting that a carer has since said is of someone else."""
    agreed = Template.objects.filter(Q(source__resident=F("resident")) | Q(source__hidden=True, source__resident=None))
    return Template.objects.filter(learned=False, answer=None, source__isnull=False).exclude(pk__in=agreed.values("pk"))


def coverages(residents: list[Resident]) -> list[Coverage]:
    views = defaultdict[int, Counter[str]](Counter)
    for pk, counts in usable_enrolments().filter(resident__in=residents).values_list("resident", "views"):
        views[pk].update(counts)
    disputed = set(disputed_enrolments().values_list("resident", flat=True))
    trials = set(answers.on_trial().values_list("resident", flat=True))
    return [Coverage(each, views[each.pk], each.pk in disputed, each.pk in trials) for each in residents]
