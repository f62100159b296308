"""Where a box sends its events, and how it knows that it has reached the right server."""

import base64
import ipaddress
import ssl
from urllib.parse import urlsplit

from websockets.asyncio.client import connect

from analysis.errors import UserError

NO_CHECK_TIME = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME
DEAD_LINK_S = 5


class Server:
    def __init__(self, address: str, token: str, authority: str = "") -> None:
        """`authority` is the site's own root certificate, as Base64 of DER. Without it, the system's are trusted."""
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise UserError(f"{address}: the server's address must start with https://, or http:// on this computer")
        if parts.scheme == "http" and not _is_loopback(parts.hostname):
            raise UserError(f"{address}: the token and the looks would cross the network unencrypted; use https://")
        self.url = f"{parts.scheme.replace('http', 'ws')}://{parts.netloc}/ingest/"
        self._token, self._tls = token, _trusting(authority) if parts.scheme == "https" else None

    def connect(self) -> connect:
        return connect(
            self.url,
            additional_headers={"Authorization": f"Bearer {self._token}"},
            ssl=self._tls,
            compression=None,
            proxy=None,
            ping_interval=DEAD_LINK_S,
            ping_timeout=2 * DEAD_LINK_S,
            close_timeout=1,
        )


def _trusting(authority: str) -> ssl.SSLContext:
    if not authority:
        return ssl.create_default_context()
    try:
        context = ssl.create_default_context(cadata=base64.b64decode(authority, validate=True))
    except (ValueError, ssl.SSLError) as error:
        raise UserError("--authority is damaged; copy the whole command from the camera's page") from error
    # Boxes boot with the wrong time, and this authority signs for nobody but the site.
    context.verify_flags |= NO_CHECK_TIME
    return context


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
