"""Serve the home's network over TLS, through Caddy, which also issues and renews the certificates."""

import json
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_network
from pathlib import Path

from analysis.errors import UserError
from reidweb.folders import SiteFolder, private_folder, write_secret
from reidweb.services.programs import PROXY, installed_programs
from reidweb.services.supervisor import PYTHON, Program

AUTHORITY_YEARS = 20


def listening_address(name: str) -> str:
    """Empty for every interface."""
    return "127.0.0.1" if name == "localhost" else ""


def check_certificate(certificate: Path, key: Path) -> None:
    try:
        ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise UserError(f"{certificate}: not a PEM certificate with {key} as its key") from error


def network_programs(site: SiteFolder, port: int, web_socket: Path) -> list[Program]:
    name, config = site.config.network, site.config
    if config.certificate:
        apps: dict[str, object] = {
            "tls": {"certificates": {"load_files": [{"certificate": config.certificate, "key": config.key}]}}
        }
    else:
        certificate, key = _authority(site)
        root = {"certificate": str(certificate), "private_key": str(key)}
        issuer = {"module": "internal", "lifetime": "60d"}
        apps = {
            "pki": {
                "certificate_authorities": {
                    "local": {"name": "reidweb", "install_trust": False, "intermediate_lifetime": "730d", "root": root}
                }
            },
            "tls": {"certificates": {"automate": [name]}, "automation": {"policies": [{"issuers": [issuer]}]}},
        }
    server = {
        "listen": [f"{listening_address(name)}:{port}"],
        "protocols": ["h1", "h2"],
        "read_header_timeout": "10s",
        "automatic_https": {"disable": True},
        "tls_connection_policies": [{}],
        "routes": [{"handle": [{"handler": "reverse_proxy", "upstreams": [{"dial": f"unix/{web_socket}"}]}]}],
    }
    settings = {
        "admin": {"disabled": True, "config": {"persist": False}},
        # Its lines about requests hold their addresses.
        "logging": {"logs": {"default": {"level": "WARN", "exclude": ["http.log", "http.handlers"]}}},
        "storage": {"module": "file_system", "root": str(site.issued)},
        "apps": {**apps, "http": {"grace_period": "2s", "servers": {"site": server}}},
    }
    write_secret(file := site.run / "caddy.json", json.dumps(settings))
    homes = [f"XDG_{kind}_HOME={site.issued}" for kind in ("DATA", "CONFIG")]
    caddy = ["env", *homes, str(installed_programs(config, PROXY) / "caddy"), "run", "--config", str(file)]
    announcer = Program("name", [*PYTHON, "reidweb.services.local_name", name, str(port)])
    return [Program("caddy", caddy), *[announcer] * name.endswith(".local")]


def _authority(site: SiteFolder) -> tuple[Path, Path]:
    """Caddy's own root could vouch for any site. Carers' own phones must trust this one, so it is tied to one name."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    certificate, key_file, name = site.authority, site.authority.with_suffix(".key"), site.config.network
    if certificate.exists():
        return certificate, key_file
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"reidweb at {name}"[:64])])
    no_addresses = [x509.IPAddress(ip_network(everything)) for everything in ("0.0.0.0/0", "::/0")]
    signs = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    period = now - timedelta(days=2), now + timedelta(days=365 * AUTHORITY_YEARS)
    root = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number(), *period)
        .add_extension(x509.BasicConstraints(ca=True, path_length=1), critical=True)
        .add_extension(signs, critical=True)
        .add_extension(x509.NameConstraints([x509.DNSName(name)], no_addresses), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    private_folder(certificate.parent)
    pem = serialization.Encoding.PEM
    write_secret(
        key_file, key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()
    )
    write_secret(certificate, root.public_bytes(pem).decode())
    return certificate, key_file
