import msgspec
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from care.doors.openings import EXCUSES_FOR, TooOften, report_opening
from frontend.api import shapes
from frontend.api.endpoints import no_token, token_holder


@csrf_exempt  # A login's cookie gives no right here.
def report(request: HttpRequest) -> HttpResponse:
    if (holder := token_holder(request)) is None:
        return no_token()
    if not holder.door_id:
        return JsonResponse({"error": "Only a keypad's token can report an opening."}, status=403)
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST"])
    try:
        opening = report_opening(holder)
    except TooOften as error:
        return JsonResponse({"error": str(error)}, status=429, headers={"Retry-After": "60"})
    return HttpResponse(msgspec.json.encode(shapes.Opening(opening.at + EXCUSES_FOR)), "application/json", status=201)
