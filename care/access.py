"""The first manager, and the tokens of other systems."""

import secrets

from django.db import transaction

from analysis.errors import UserError
from care.models import ApiToken, Site, User
from care.records import audit
from care.tokens import token_hash

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that is mistaken for another


def needs_setting_up() -> bool:
    return not User.objects.filter(role=User.Role.MANAGER, is_active=True).exists()


def new_setup_code() -> str:
    code = "".join(secrets.choice(CODE_LETTERS) for _ in range(12))
    Site.set(setup_code_hash=token_hash(code))
    return f"{code[:4]}-{code[4:8]}-{code[8:]}"


def make_first_manager(user: User, code: str) -> None:
    typed = token_hash("".join(filter(str.isalnum, code)).upper())
    with transaction.atomic():
        if not Site.objects.filter(setup_code_hash=typed).update(setup_code_hash=""):
            raise UserError("That is not the code. It is shown in the terminal where reidweb was started.")
        user.role = User.Role.MANAGER
        user.save()
        audit.note(user, "Set the site up")


def issue_api_token(holder: ApiToken) -> str:
    token = secrets.token_urlsafe(32)
    holder.token_hash = token_hash(token)
    holder.save()
    return token


def api_token_holder(token: str) -> ApiToken | None:
    return ApiToken.objects.filter(token_hash=token_hash(token)).first()
