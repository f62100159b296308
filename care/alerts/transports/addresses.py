"""What every channel's address must be, and why a server could not be reached."""

import os
import re
import socket
import ssl
from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import SplitResult, unquote, urlsplit

from analysis.errors import UserError
from care.alerts.transports.message import SendFailed

HOST_NAME = re.compile(rb"([\w-]{1,63}\.)*(?!\d+\.?$)[\w-]{1,63}\.?")  # a last part of digits is a mistyped address
WHY_NOT = {
    ssl.SSLCertVerificationError: "Its certificate is not trusted, has expired, or is for another name.",
    ssl.SSLError: "It does not speak TLS on that port.",
    socket.gaierror: "Its name was not found.",
    ConnectionRefusedError: "Nothing is listening on that port.",
    TimeoutError: "It did not answer in time.",
}


def split(url: str, schemes: Collection[str], example: str) -> SplitResult:
    try:
        address = urlsplit(url)
    except ValueError as error:
        raise UserError(f"That is not an address. One looks like {example}.") from error
    if address.scheme not in schemes or not address.hostname or not unquote(url).isprintable():
        raise UserError(f"That is not such an address. One looks like {example}.")
    if "#" in url:
        raise UserError("All after # would be ignored. In a password, write # as %23.")
    try:
        port = address.port
    except ValueError:
        port = 0
    check_server(address.hostname, port)
    return address


def check_server(host: str, port: int | None) -> None:
    if port is not None and not 0 < port < 65536:
        raise UserError("The port, after the colon, must be a number from 1 to 65535. In a password, write / as %2F.")
    if not _is_host(host):
        raise UserError(f"“{host}” is not a server's name or IP address.")


def _is_host(host: str) -> bool:
    try:
        return bool(HOST_NAME.fullmatch(host.encode("idna")) or ip_address(host.strip("[]")))
    except ValueError:
        return False


def check_web_login(login: str) -> None:
    """requests encodes one as Latin-1."""
    if unfit := next((letter for letter in login if ord(letter) > 0xFF), None):
        raise UserError(f"A web login cannot hold “{unfit}”. Choose another user name or password.")


def unreachable(error: BaseException) -> SendFailed:
    """A library's own words may quote the address, with its password."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, tuple(WHY_NOT)):
        cause = cause.__cause__ or cause.__context__
    why = next((words for kind, words in WHY_NOT.items() if isinstance(cause, kind)), f"({type(error).__name__})")
    return SendFailed(f"It could not be reached. {why}")


def trust_the_systems_authorities() -> None:
    """requests, which Apprise uses too, would trust only its own bundle, and so not a home's own authority."""
    paths = ssl.get_default_verify_paths()
    if found := paths.cafile or paths.capath:
        os.environ.setdefault("REQUESTS_CA_BUNDLE", found)
