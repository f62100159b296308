"""Real servers on loopback, for alerts to be sent to."""

import base64
import getpass
import os
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import http_ece
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from reidweb.services.site import free_port
from tests.needs import need
from tests.support import eventually


@contextmanager
def web_server(certificate=None):
    """It keeps what is sent to it in `got`, as (path, headers, body), and answers with `status` and `headers`.

    While `hangs` is set, it trickles out an answer that never ends.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append((self.path, self.headers, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
            self.send_response(server.status)
            for name, value in server.headers.items():
                self.send_header(name, value)
            if server.hangs:
                self.flush_headers()
                self.wfile.write(b"Padding: ")
                while not closed.wait(0.5):
                    self.wfile.write(b".")
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *_):
            pass

    closed = threading.Event()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.status, server.headers, server.hangs = [], 200, {}, False
        server.host = f"{'localhost' if certificate else '127.0.0.1'}:{server.server_port}"
        if certificate:
            (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            closed.set()
            server.shutdown()


@contextmanager
def mosquitto(folder, *settings):
    """Yields its port. Each setting is a line of its configuration."""
    program, port = need("mosquitto"), free_port("127.0.0.1", 0)
    lines = [f"user {getpass.getuser()}", f"listener {port} 127.0.0.1", "allow_anonymous true", *settings]
    (configuration := folder / "mosquitto.conf").write_text("".join(f"{line}\n" for line in lines))

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "-c", configuration], stderr=subprocess.DEVNULL) as process:
        try:
            eventually(listening)
            yield port
        finally:
            process.terminate()


def own_authority(folder):
    """Returns two PEM files: a home's own authority, and its certificate for localhost, with the key."""
    root_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    period = datetime.now(UTC) - timedelta(days=1), datetime.now(UTC) + timedelta(days=1)

    def issued(name, public_key, *extensions):
        issuer, subject = (x509.Name.from_rfc4514_string(f"CN={each}") for each in ("The home", name))
        draft = x509.CertificateBuilder(issuer, subject, public_key, x509.random_serial_number(), *period)
        for extension in (
            x509.SubjectKeyIdentifier.from_public_key(public_key),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(root_key.public_key()),
            *extensions,
        ):
            draft = draft.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        return draft.sign(root_key, SHA256()).public_bytes(Encoding.PEM)

    signs = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    authority, certificate = folder / "home.pem", folder / "localhost.pem"
    authority.write_bytes(issued("The home", root_key.public_key(), x509.BasicConstraints(True, 0), signs))
    leaf = issued("localhost", key.public_key(), x509.SubjectAlternativeName([x509.DNSName("localhost")]))
    certificate.write_bytes(leaf + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return authority, certificate


class Phone:
    """The keys that a browser makes for Web Push."""

    def __init__(self, endpoint):
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {
            name: base64.urlsafe_b64encode(raw).decode().rstrip("=")
            for name, raw in (("p256dh", point), ("auth", self._auth))
        }
        self.subscription = {"endpoint": endpoint, "keys": keys}

    def read(self, body):
        return http_ece.decrypt(body, private_key=self._key, auth_secret=self._auth).decode()
