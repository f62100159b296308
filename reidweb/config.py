"""What the environment may set. docs/settings.md describes each value."""

import os
import re
from pathlib import Path
from typing import Annotated
from zoneinfo import available_timezones

import msgspec
from platformdirs import user_data_path
from tzlocal import get_localzone_name

from analysis.errors import UserError
from analysis.methods import DEFAULT_METHOD, METHODS

IS_ROOT = os.geteuid() == 0
DEFAULT_DATA = Path("/var/lib/reidweb") if IS_ROOT else user_data_path("reidweb")


def _variable(field: str) -> str:
    return field.upper() if field.endswith("_url") else f"REIDWEB_{field.upper()}"


class Config(msgspec.Struct, frozen=True, rename=_variable):
    data: str = str(DEFAULT_DATA)
    programs: str = ""
    database_url: Annotated[str, msgspec.Meta(pattern=r"^postgres(ql)?://")] = ""
    broker_url: Annotated[str, msgspec.Meta(pattern=r"^(rediss?|unix)://")] = ""
    method: str = DEFAULT_METHOD
    prototypes: str = ""
    time_zone: str = ""
    workers: Annotated[int, msgspec.Meta(ge=1, le=256)] = min(os.cpu_count() or 1, 4)
    # `reidweb up` sets these from its options.
    network: str = ""
    certificate: str = ""
    key: str = ""
    # `reidweb demo` sets these for the processes that it starts.
    demo: bool = False
    demo_name: str = ""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ValueError(f"REIDWEB_METHOD is {self.method!r}, but must be one of {', '.join(METHODS)}")
        if self.time_zone and self.time_zone not in available_timezones():
            raise ValueError(f"REIDWEB_TIME_ZONE is {self.time_zone!r}, but must be a zone such as Europe/London")
        if self.network and not re.fullmatch(r"([a-z0-9][a-z0-9-]{0,62}\.){0,9}[a-z][a-z0-9-]{0,62}", self.network):
            raise ValueError(f"--network is {self.network!r}, but must be a name such as reidweb.local")
        if self.certificate and not self.network:
            raise ValueError("--certificate needs --network, with the name that is in the certificate")
        if self.prototypes and not Path(self.prototypes).is_file():
            raise ValueError(f"REIDWEB_PROTOTYPES is {self.prototypes!r}, which is not a file")

    @property
    def data_folder(self) -> Path:
        return Path(self.data).expanduser().absolute()

    @property
    def zone(self) -> str:
        return self.time_zone or get_localzone_name() or "UTC"


def read_config() -> Config:
    try:
        return msgspec.convert({name: value for name, value in os.environ.items() if value}, Config, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"bad setting: {str(error).replace('$.', '')}") from error
