import os
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: 8000, or 8443 with --network")
    parser.add_argument(
        "--network",
        nargs="?",
        const="reidweb.local",
        metavar="NAME",
        help="serve the home's network over TLS, as reidweb.local or NAME; default: this computer only",
    )
    parser.add_argument(
        "--certificate",
        type=Path,
        nargs=2,
        metavar=("CERT", "KEY"),
        help="PEM files; default: the site's own authority",
    )


def run(arguments: Namespace) -> None:
    from reidweb.folders import SiteFolder
    from reidweb.services.network import check_certificate, listening_address
    from reidweb.services.site import LOOPBACK, Address, clear_up, free_port, run_site

    if arguments.network:
        os.environ["REIDWEB_NETWORK"] = arguments.network.lower()
    if arguments.certificate:
        check_certificate(*arguments.certificate)
        os.environ["REIDWEB_CERTIFICATE"], os.environ["REIDWEB_KEY"] = (
            str(f.absolute()) for f in arguments.certificate
        )
    clear_up(site := SiteFolder())
    name = site.config.network
    port = (8443 if name else 8000) if arguments.port is None else arguments.port
    address = Address(name or LOOPBACK, free_port(listening_address(name) if name else LOOPBACK, port), bool(name))

    def announce() -> None:
        from care import access

        print(f"reidweb is running at {address}")
        if access.needs_setting_up():
            print(f"Make the first manager at {address}set-up/ with this code: {access.new_setup_code()}")

    run_site(site, address, list, announce)
