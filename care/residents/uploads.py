"""Files that managers upload: a zipped recording, and a photograph."""

import io
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from PIL import Image, ImageOps

from analysis.errors import UserError
from care.models import Resident, Upload, User
from care.records import audit

MAX_RECORDING_BYTES = 200 << 20  # zipped, and again unzipped
MAX_FRAMES = 900  # a minute
MAX_PHOTOGRAPH_PIXELS = 64_000_000
PHOTOGRAPH_SIDE_PX = 900
READING = "The recording is being read. If this takes over a minute, upload it again."
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, OSError, ValueError)


def take_recording(resident: Resident, file: IO[bytes], despite_likeness: bool, by: User) -> None:
    """Only camera.json and the depth are kept, since colour shows faces."""
    if not resident.has_authority:
        raise UserError("Record the authority to hold their measurements first.")
    kept = io.BytesIO()
    try:
        with zipfile.ZipFile(file) as given, zipfile.ZipFile(kept, "w") as depth_only:
            for name, entry in _recording_entries(given).items():
                with given.open(entry) as content:
                    depth_only.writestr(name, content.read(entry.file_size))
    except DAMAGED as error:
        raise UserError("This is not a zip file that can be read. Zip the recording's folder.") from error
    waiting = {"archive": kept.getvalue(), "despite_likeness": despite_likeness, "result": READING}
    Upload.objects.update_or_create(resident=resident, defaults=waiting)
    audit.note(by, "Uploaded a recording to enrol from", resident)


def _recording_entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    paths = {PurePosixPath(entry.filename.replace("\\", "/")): entry for entry in archive.infolist()}
    cameras = [path for path in paths if path.name == "camera.json"]
    if len(cameras) != 1:
        raise UserError(f"The zip must hold one recording, but it has {len(cameras)} files called camera.json.")
    depth = (path for path in paths if path.parent == cameras[0].parent / "depth" and path.suffix.lower() == ".png")
    entries = {"camera.json": paths[cameras[0]]} | {f"depth/{path.name}": paths[path] for path in depth}
    if len(entries) > MAX_FRAMES + 1 or sum(entry.file_size for entry in entries.values()) > MAX_RECORDING_BYTES:
        raise UserError(f"The limit is {MAX_FRAMES} frames, and {MAX_RECORDING_BYTES >> 20} MB once unzipped.")
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries.values()):
        raise UserError("The zip uses an unusual compression. Zip the folder again with the standard one.")
    return entries


def unpack(archive: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(archive)) as depth_only:
        depth_only.extractall(folder)


def read_photograph(file: IO[bytes]) -> bytes:
    """As a small upright JPEG, without the place and the other details that a phone adds."""
    try:
        with Image.open(file, formats=["JPEG", "PNG", "WEBP"]) as image:
            image.draft("RGB", (PHOTOGRAPH_SIDE_PX, PHOTOGRAPH_SIDE_PX))
            if image.width * image.height > MAX_PHOTOGRAPH_PIXELS:
                raise Image.DecompressionBombError
            image.thumbnail((PHOTOGRAPH_SIDE_PX, PHOTOGRAPH_SIDE_PX))
            small, jpeg = ImageOps.exif_transpose(image).convert("RGB"), io.BytesIO()
            small.info.clear()
            small.save(jpeg, "JPEG", quality=88)
    except Image.DecompressionBombError as error:
        raise UserError(f"The photograph has more than {MAX_PHOTOGRAPH_PIXELS:,} pixels.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError("The photograph must be a JPEG, PNG or WebP file.") from error
    return jpeg.getvalue()
