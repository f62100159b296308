import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from analysis.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--host", help="this computer's name on the home's network; default: this computer only")
    parser.add_argument("--certificate", type=Path, nargs=2, metavar=("CERT", "KEY"), help="PEM files, for --host")


def run(arguments: Namespace) -> None:
    import ssl

    from reidweb.folders import SiteFolder
    from reidweb.services.site import Address, free_port, run_site

    if arguments.host:
        os.environ["REIDWEB_HOST"] = arguments.host
    site = SiteFolder()
    host, certificate = site.config.host, None
    if arguments.certificate:
        certificate = arguments.certificate[0].resolve(strict=True), arguments.certificate[1].resolve(strict=True)
        try:
            ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(*certificate)
        except ssl.SSLError as error:
            raise UserError(f"{certificate[0]}: not a PEM certificate with {certificate[1]} as its key") from error
    elif host != "127.0.0.1":
        raise UserError(
            "serving beyond this computer needs --certificate, so that nothing crosses the network in clear"
        )
    address = Address(host, free_port(host, arguments.port), certificate)

    def announce() -> None:
        from care.models import User

        print(f"reidweb is running at {address}")
        if not User.objects.exists():
            print("Make the first login with: reidweb add-user NAME --role manager")

    run_site(site, address, list, announce)
