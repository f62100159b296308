from argparse import ArgumentParser, Namespace

from analysis.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name")
    parser.add_argument("--room", help="as carers call it; default: the camera's name")
    parser.add_argument("--new-token", action="store_true", help="revoke an existing camera's token and print another")
    parser.epilog = "Prints the camera's token, which is shown only this once."


def run(arguments: Namespace) -> None:
    from reidweb.services.site import join_running_site

    join_running_site()
    from django.core.exceptions import ValidationError

    from care.cameras.configuration import editing, issue_token
    from care.models import Camera
    from care.records import audit

    camera = Camera.objects.filter(name=arguments.name, retired=False).first()
    if camera and not arguments.new_token:
        raise UserError(f"there is already a camera called {arguments.name!r}; --new-token replaces its token")
    if arguments.new_token and not camera:
        raise UserError(f"there is no camera called {arguments.name!r}")
    camera = camera or Camera(name=arguments.name)
    camera.room = arguments.room or camera.room or camera.name
    try:
        camera.full_clean(exclude=["token_hash"])
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from error
    if camera.pk:
        with editing(camera.pk):
            camera.save(update_fields=["room"])
    print(issue_token(camera))
    audit.note(audit.COMMAND_LINE, f"Gave camera {camera} a new token")
