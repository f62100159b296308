"""Notice a track leaving by an exit."""

import numpy as np

from capture.messages import Door
from capture.tracker import Track

INSIDE_M = 0.1  # a track must have been this far inside before it can leave
OUTSIDE_M = 0.15  # and goes this far past the threshold, so that jitter in a doorway is no crossing
JAMB_M = 0.3  # allowed beyond each end of the threshold, which is drawn by hand
VANISH_M = 0.45  # the door often hides a leaver, or the camera's range ends there
OUTWARD_M_S = 0.15
COMPANY_LASTS_S = 4.0  # from behind, a pusher hides the wheelchair for the last few metres


class ExitWatch:
    def __init__(self) -> None:
        self._inside: dict[int, set[int]] = {}  # for each track, the exits that it is known to be inside

    def crossed(self, track: Track, exits: tuple[Door, ...], ended: bool) -> list[Door]:
        inside = self._inside.pop(track.number, set()) if ended else self._inside.setdefault(track.number, set())
        crossed = []
        for door in exits:
            along = np.subtract(door.right, door.left)
            width_m = max(float(np.linalg.norm(along)), 0.01)
            along = along / width_m
            outward = np.array([-along[1], along[0]])
            offset = track.position - door.left
            past_m, speed_m_s = offset @ outward, track.velocity @ outward
            in_doorway = -JAMB_M <= offset @ along <= width_m + JAMB_M
            vanished = ended and past_m > -VANISH_M and speed_m_s > OUTWARD_M_S
            if door.id in inside and in_doorway and (past_m > OUTSIDE_M or vanished):
                inside.remove(door.id)
                crossed.append(door)
            elif past_m < -INSIDE_M:
                inside.add(door.id)
            elif past_m > OUTSIDE_M:
                inside.discard(door.id)
        return crossed


def is_alone(track: Track, others: list[Track]) -> bool:
    return track.seen_s - track.company_s > COMPANY_LASTS_S and not any(track.is_beside(other) for other in others)
