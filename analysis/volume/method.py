"""An RBF support vector machine for each person, and a vote over the track."""

from collections.abc import Sequence

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from analysis.arrays import Floats, Ints
from analysis.closed_set import ClosedSetMethod, Scorer
from analysis.look import Look
from analysis.method import Descriptor, Descriptors, Template
from analysis.volume.features import Features, measure

TEMPLATE_SIZE = 60
FOLDS = 3
TUNING_PEOPLE = 12  # enough to choose two numbers, and it keeps a large gallery quick to learn
GRID = {"C": [10.0, 100.0], "gamma": [0.25, 0.5]}  # the smoothest first, as it wins ties
# The spread of each feature among adults, for comparing two tracks where there is no gallery to scale by.
ADULT_SPREAD = np.array(Features(0.04, 0.05, 0.05, 0.002, 0.006, 0.006))


class VolumeMethod(ClosedSetMethod):
    version = "volume-2"
    use_skeleton = False
    probably_lead = 0.6  # in the share of the votes
    probably_looks = 3  # one look always wins its vote outright

    def describe(self, look: Look) -> Descriptor | None:
        if look.quality.head_clipped or look.quality.head_holed:
            return None
        features = measure(look, self.use_skeleton)
        return np.array(features, np.float32) if features else None

    def template(self, descriptors: Descriptors) -> Template:
        spread = np.linspace(0, len(descriptors) - 1, min(TEMPLATE_SIZE, len(descriptors)))
        return descriptors.take(spread.round().astype(int), axis=0)

    def people_scorer(self, people: Sequence[Sequence[Template]]) -> Scorer:
        return Machines([self.template(np.concatenate(templates)) for templates in people]).vote

    def template_scorer(self, templates: Sequence[Template]) -> Scorer:
        return Medians(templates).similarity


class SkeletonVolumeMethod(VolumeMethod):
    version = "volume-skeleton-2"
    use_skeleton = True


class Machines:
    def __init__(self, people: Sequence[Template]) -> None:
        self._machines = []
        self._scaler = StandardScaler().fit(np.concatenate(people))
        if len(people) > 1:
            features = self._scaler.transform(np.concatenate(people))
            owners = np.repeat(np.arange(len(people)), [len(person) for person in people])
            tuned = _cross_validate(features, owners)
            for person in range(len(people)):
                self._machines.append(SVC(class_weight="balanced", **tuned).fit(features, owners == person))

    def vote(self, descriptors: Descriptors) -> Floats:
        if not self._machines:  # One person has nobody to be told apart from.
            return np.ones(1)
        features = self._scaler.transform(descriptors)
        decisions = np.column_stack([machine.decision_function(features) for machine in self._machines])
        shares = np.bincount(decisions.argmax(1), minlength=len(self._machines)) / len(descriptors)
        return np.asarray(shares + 0.001 * np.tanh(decisions.mean(0)))  # The second term breaks ties.


def _cross_validate(features: Floats, owners: Ints) -> dict[str, float]:
    plenty = np.flatnonzero(np.bincount(owners) >= FOLDS)[:TUNING_PEOPLE]
    if len(plenty) < 2:
        return {name: values[0] for name, values in GRID.items()}
    chosen = np.isin(owners, plenty)
    # The folds are not shuffled, because neighbouring frames are nearly copies.
    return dict(GridSearchCV(SVC(), GRID, cv=FOLDS, refit=False).fit(features[chosen], owners[chosen]).best_params_)


class Medians:
    """The paper compares no tracks. This ranks them by the distance between their median features."""

    def __init__(self, templates: Sequence[Template]) -> None:
        self._medians = np.stack([np.median(template, axis=0) for template in templates])

    def similarity(self, descriptors: Descriptors) -> Floats:
        distances = np.linalg.norm((self._medians - np.median(descriptors, axis=0)) / ADULT_SPREAD, axis=1)
        return np.asarray(1 / (1 + distances))
