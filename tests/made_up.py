"""Made-up readings for the register, so that each kind of evidence can be set exactly."""

import numpy as np

from analysis.default import layout
from analysis.default.method import DefaultMethod
from analysis.default.outfit import describe_clothes
from analysis.default.shape import DIMENSIONS, TODAY
from analysis.exit_rule import Roll, rule_on_exit
from analysis.method import Entry, Passage, Word
from evaluation.judging import Judging
from simulation.fabrics import generated_people

method = DefaultMethod()
BODIES = np.random.default_rng(0).normal(size=(24, DIMENSIONS)).astype(np.float32)
ALONG = np.indices((128, 48))[0] / 108 - 0.18
CLOTHES = [
    describe_clothes(np.maximum(colour, 1) * mask[..., None], ALONG) for colour, mask in generated_people(12, seed=3)
]
CLEAR, VAGUE = 6.0, 0.13
ADA, BEA, UNENROLLED, STRANGER = 0, 1, 10, 11
HOUR = 3600


def looks(person, precision=CLEAR, clothes=None, merged=False, count=6, seated=False, coat=0, body=None):
    """Each `coat` is another figure. `body` is whose lasting traits they have, with how surely they are read."""
    belief = np.stack([BODIES[person], np.full(DIMENSIONS, precision)])
    belief[0, TODAY] = np.roll(belief[0, TODAY], coat)
    belief[1, TODAY] *= 0.65  # so that a vague figure alone joins nobody
    if body:
        belief[0, : TODAY.start], belief[1, : TODAY.start] = BODIES[body[0], : TODAY.start], body[1]
    outfit = None if clothes is None else CLOTHES[clothes]
    return np.stack([layout.row(1, merged, 0, (not seated, seated), belief, outfit)] * count)


class Home(Judging):
    def __init__(self, residents=8, learned=None, doors=False):
        self.enrolled = {person: [method.template(looks(person, coat=-1))] for person in range(residents)}
        super().__init__(method.register(self.enrolled, learned))
        self.register.unwatched, self.passages = 0 if doors else 1, []

    def sees(self, key, descriptors, at_s, camera=0, room=None, for_s=5, **word):
        place = camera, room or str(camera), at_s, at_s + for_s
        self.see(Entry(key, method.template(descriptors), *place, Word(**word)), descriptors)
        return self.verdicts[key]

    def passes(self, key, passage):
        self.passages.append((key, passage))
        self.register.passed(key, passage)

    def sees_arrive(self, key, descriptors, at_s, **word):
        self.passes(key, Passage(True, at_s))
        return self.sees(key, descriptors, at_s, **word)

    def risk(self, descriptors, at_s, roll=None, alone=True, **word):
        """Of their leaving now, as the exit rule has it."""
        self.sees(key := ("leaver", at_s), descriptors, at_s, **word)
        self.passes(key, Passage(False, at_s + 5, alone))
        roll = roll or Roll(list(self.enrolled))
        ruling = rule_on_exit(self.register.leaver(key, roll), roll.residents)
        return max(ruling.risk, 1e-3 * ruling.rings)

    def rings(self, *exit, **options):
        return self.risk(*exit, **options) >= 1e-3

    def names(self, *keys):
        return [self.verdicts[key].person for key in keys]
