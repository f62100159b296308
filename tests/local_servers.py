"""Real servers on loopback, for alerts to be sent to."""

import base64
import os
import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from reidweb.services.site import free_port
from tests.needs import need
from tests.support import eventually


@contextmanager
def web_server():
    """It keeps what is sent to it in `got`, as (path, headers, body), and answers with `status`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append((self.path, self.headers, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
            self.send_response(server.status)
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.status, server.host = [], 200, f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def mosquitto():
    program = need("mosquitto")
    port = free_port("127.0.0.1", 0)

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "-p", str(port)], stderr=subprocess.DEVNULL) as process:
        try:
            eventually(listening)
            yield port
        finally:
            process.terminate()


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
