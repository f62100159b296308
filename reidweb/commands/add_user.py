import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass

from analysis.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name")
    parser.add_argument("--role", choices=("carer", "manager", "installer"), default="carer")
    parser.epilog = "The password is asked for, or read from standard input."


def run(arguments: Namespace) -> None:
    from reidweb.services.site import join_running_site

    join_running_site()
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    from care.models import User
    from care.records import audit

    password = getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    user = User(username=arguments.name, role=arguments.role)
    user.set_password(password)
    try:
        user.full_clean()
        validate_password(password, user)
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from error
    user.save()
    audit.note(audit.COMMAND_LINE, f"Added the {user.role} {user}")
