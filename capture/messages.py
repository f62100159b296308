"""What a camera box and the server say to each other: MessagePack in binary WebSocket frames.

Every `time_s` is read from the box's monotonic clock, which the server maps to its own.
"""

import math
from enum import StrEnum
from typing import Annotated, Any, Self
from uuid import UUID

import msgspec
import numpy as np
import zstandard
from msgspec import Meta

from analysis.geometry import Floor, Lens
from analysis.look import JOINT_COUNT, Look, Posture, Quality
from analysis.surroundings import BEARINGS

PROTOCOL = 1
MAX_FRAME_BYTES = 8 << 20  # a close look at 640x480 takes about 200 KB
MAX_LOOK_PIXELS = 1280 * 800
MAX_BATCH = 64
MAX_PREVIEW_BYTES = 1 << 19
LIVE_S = 5.0  # an older event is part of a backlog
HEARTBEAT_S = 2.0
HIDDEN_S = 30.0  # a doorway is out of sight for this long before its box says so; a trolley passes sooner
PIXEL = np.dtype("V3")  # moving whole pixels is several times quicker than moving rows of three bytes

Seconds = Annotated[float, Meta(ge=-1e10, le=1e10)]
Metres = Annotated[float, Meta(ge=-100, le=100)]
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Words = Annotated[str, Meta(max_length=300, pattern=r"^[^\x00]*$")]
Spot = tuple[Metres, Metres]  # across and ahead on the floor
Focal = Annotated[float, Meta(ge=0.001, le=1000)]
View = tuple[Focal, Focal, Share, Share]  # the lens, in shares of the picture's width and height
Key = tuple[UUID, Count]  # boot and sequence; the token says which camera


class BadMessage(ValueError):
    """Sending it again cannot help."""


class Message(msgspec.Struct, tag=True, frozen=True):
    pass


class PackedLook(msgspec.Struct, frozen=True):
    width: Annotated[int, Meta(ge=1)]
    height: Annotated[int, Meta(ge=1)]
    depth: bytes  # zstd of little-endian 16-bit millimetres
    colour: bytes | None  # zstd of RGB bytes, for the pixels that have depth
    lens: Lens
    floor: Floor
    head: tuple[Metres, Metres, Metres]
    posture: Posture
    quality: Quality
    skeleton: (
        Annotated[list[tuple[Metres, Metres, Metres]], Meta(min_length=JOINT_COUNT, max_length=JOINT_COUNT)] | None
    )

    def __post_init__(self) -> None:
        lens, floor = self.lens, self.floor
        if self.width * self.height > MAX_LOOK_PIXELS:
            raise ValueError(f"a look may have {MAX_LOOK_PIXELS:,} pixels at most")
        if not (20 <= lens.fx <= 1e4 and 20 <= lens.fy <= 1e4 and abs(lens.cx) <= 1e4 and abs(lens.cy) <= 1e4):
            raise ValueError("the lens is impossible")
        if not (abs(math.hypot(floor.a, floor.b, floor.c) - 1) < 0.05 and 0 < floor.d < 20):
            raise ValueError("the floor is impossible")

    @classmethod
    def of(cls, look: Look) -> Self:
        return cls(
            look.depth_mm.shape[1],
            look.depth_mm.shape[0],
            zstandard.compress(look.depth_mm.astype("<u2").tobytes(), 1),
            None if look.colour is None else zstandard.compress(look.colour[look.mask].tobytes(), 1),
            look.lens,
            look.floor,
            look.head,
            look.posture,
            look.quality,
            None if look.skeleton is None else look.skeleton.tolist(),
        )

    def unpack(self) -> Look:
        shape = self.height, self.width
        depth_mm = np.frombuffer(_inflate(self.depth, 2 * math.prod(shape)), "<u2").reshape(shape).astype(np.uint16)
        mask = depth_mm > 0
        if not mask.any():
            raise BadMessage("the look is empty")
        colour = None
        if self.colour is not None:
            colour = np.zeros((*shape, 3), np.uint8)
            pixels = np.frombuffer(_inflate(self.colour, 3 * int(np.count_nonzero(mask))), PIXEL)
            colour.view(PIXEL)[..., 0][mask] = pixels
        skeleton = None if self.skeleton is None else np.array(self.skeleton)
        return Look(depth_mm, colour, self.lens, self.floor, self.head, self.posture, self.quality, skeleton)

    def without_colour(self) -> Self:
        return msgspec.structs.replace(self, colour=None)


def _inflate(packed: bytes, size: int) -> bytes:
    try:
        if zstandard.frame_content_size(packed) != size:
            raise BadMessage("the pixels do not fit the look's size")
        return zstandard.decompress(packed)
    except zstandard.ZstdError as error:
        raise BadMessage(f"the pixels are damaged: {error}") from error


# Events are spooled on the box until the server has committed them.


class TrackStart(Message, frozen=True):
    track: UUID


class Position(Message, frozen=True):
    track: UUID
    spot: Spot


class TrackEnd(Message, frozen=True):
    track: UUID


class LookTaken(Message, frozen=True):
    track: UUID
    look: PackedLook
    velocity: Spot = (0, 0)  # in metres a second


class ExitCrossed(Message, frozen=True):
    """A passage out. These names are in stored spools."""

    track: UUID
    exit: Count  # the door
    alone: bool  # false if this one track may have been two people


class CameIn(Message, frozen=True):
    """A passage in."""

    track: UUID
    door: Count


class Lingered(Message, frozen=True):
    """Someone has stayed close to a door, on the inside."""

    track: UUID
    door: Count


Event = TrackStart | Position | TrackEnd | LookTaken | ExitCrossed | CameIn | Lingered


class Envelope(msgspec.Struct, frozen=True):
    """The event stays undecoded in here, so that a bad one can be refused by its key."""

    boot: UUID
    sequence: Count
    time_s: Seconds
    event: bytes

    @property
    def key(self) -> Key:
        return self.boot, self.sequence


# From the box.


class Hello(Message, frozen=True):
    protocol: int
    boot: UUID
    clocks: Annotated[dict[UUID, Seconds], Meta(max_length=10_000)]  # what each spooled boot's clock would read now


class Sight(StrEnum):
    """Of a doorway."""

    CLEAR = "clear"
    BLOCKED = "blocked"
    BLINDED = "blinded"


class Heartbeat(Message, frozen=True):
    time_s: Seconds
    fault: Words  # why the camera is not watching; empty if it is
    fps: Annotated[float, Meta(ge=0, le=10_000)]
    floor: tuple[Metres, Metres, Metres, Metres] | None
    view: View | None
    dropped: Count  # events given up since this boot, because the spool was full
    surroundings: Annotated[list[Metres], Meta(min_length=BEARINGS, max_length=BEARINGS)] | None = None
    # The first boxes send none of these.
    doors: Annotated[dict[Count, Sight], Meta(max_length=100)] | None = None
    damaged: Count = 0  # events lost since this boot, because the spool was damaged
    stalled_s: Seconds = 0  # for which it has had events to send, and the server has taken none


class Batch(Message, frozen=True):
    envelopes: Annotated[list[Envelope], Meta(max_length=MAX_BATCH)]


class Outlined(msgspec.Struct, frozen=True):
    track: UUID
    box: tuple[Share, Share, Share, Share]
    advice: Words


class Preview(Message, frozen=True):
    picture: Annotated[bytes, Meta(max_length=MAX_PREVIEW_BYTES)]  # JPEG
    segmentation: Annotated[bytes, Meta(max_length=MAX_PREVIEW_BYTES)]  # PNG
    people: Annotated[list[Outlined], Meta(max_length=100)]


Upward = Hello | Heartbeat | Batch | Preview


# From the server.


class Door(msgspec.Struct, frozen=True):
    """A threshold on the floor. Someone walking out has `left` on their left."""

    id: int
    left: Spot
    right: Spot


class Settings(Message, frozen=True):
    exits: tuple[Door, ...] = ()
    masks: tuple[tuple[tuple[Share, Share], ...], ...] = ()  # polygons over the picture, in which nothing is seen
    colour_preview: bool = False
    presence_only: bool = False  # send no looks


class Watched(Message, frozen=True):
    """Someone has this camera's page open. It lapses unless repeated."""

    for_s: float
    enrolling: tuple[UUID, ...] = ()  # tracks of which more looks are wanted


class Receipt(Message, frozen=True):
    committed: list[Key]
    refused: list[tuple[Key, str]]


Downward = Settings | Watched | Receipt


def encode(message: msgspec.Struct) -> bytes:
    return msgspec.msgpack.encode(message, enc_hook=lambda number: number.item())


def _decode(data: bytes, kind: Any) -> Any:
    try:
        return msgspec.msgpack.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadMessage(str(error)[:200]) from error


def decode_upward(data: bytes) -> Upward:
    message: Upward = _decode(data, Upward)
    return message


def decode_downward(data: bytes) -> Downward:
    message: Downward = _decode(data, Downward)
    return message


def decode_event(data: bytes) -> Event:
    event: Event = _decode(data, Event)
    return event


def decode_look(data: bytes) -> PackedLook:
    look: PackedLook = _decode(data, PackedLook)
    return look
