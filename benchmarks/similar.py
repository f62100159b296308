"""How often a track's first `similar` is the same person, among those who are clearly seen in another recording."""

import argparse
import runpy
from collections import Counter, defaultdict
from pathlib import Path

from analysis.methods import load_method
from benchmarks.detection import follow
from evaluation.identify import identify

Key = tuple[str, int]  # a recording and a track


def labelled_tracks(shared: Path) -> tuple[dict[Key, str], set[Key]]:
    """Whom each track is of, and which tracks show them clearly."""
    matches = runpy.run_path(str(shared / "tools" / "score_tracks.py"))["matches"]
    votes: dict[Key, Counter[str]] = defaultdict(Counter)
    clear = set()
    for recording in sorted((shared / "data" / "scenes").glob("*/")):
        for _, _, pairs in matches(recording, follow(recording, None)):
            for person, found in pairs:
                votes[key := (str(recording), found["track"])][person["person"]] += 1
                clear |= set() if person["hard"] else {key}
    return {key: counts.most_common(1)[0][0] for key, counts in votes.items()}, clear


def first_similar(method: str, people: dict[Key, str], clear: set[Key]) -> list[bool]:
    """A first match that has no label counts as wrong."""
    asked = {key for key in clear if any(other[0] != key[0] and people[other] == people[key] for other in clear)}
    lines = identify(load_method(method), None, sorted({recording for recording, _ in people}))
    return [
        any(people.get((first["recording"], first["track"])) == people[key] for first in line["similar"][:1])
        for line in lines
        if (key := (line["recording"], line["track"])) in asked
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="a folder with data/scenes and tools")
    labels = labelled_tracks(parser.parse_args().shared)
    for name in ("default", "mcd"):
        right = first_similar(name, *labels)
        print(f"{name}: {sum(right)} of {len(right)}")
