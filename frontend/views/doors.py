from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from care.doors import arrivals, gardens
from care.models import Alert, Passage
from frontend.access import signed_in
from frontend.forms.searches import CorrectionForm
from frontend.pages import back, errors_shown
from frontend.views.sightings import offer_undo


@require_POST
def who_came_in(request: HttpRequest, pk: int) -> HttpResponse:
    arrival, by = get_object_or_404(Passage, pk=pk, way=Passage.Way.IN), signed_in(request)
    with errors_shown(request):
        if "visitor" in request.POST:
            arrivals.say_visitor(arrival, by)
            offer_undo(request, "Thank you. It was a visitor.", arrival.track)
        elif "unsure" in request.POST:
            arrivals.say_unsure(arrival, by)
        elif (form := CorrectionForm(request.POST)).is_valid():
            arrivals.say_resident(arrival, resident := form.cleaned_data["resident"], by)
            if resident.outings.filter(ended_at__gt=arrival.at).exists():  # Undo would not sign them out again.
                messages.success(request, f"Thank you. {resident.name} came in, and is signed in.")
            else:
                offer_undo(request, f"Thank you. {resident.name} came in.", arrival.track)
    return back(request)


@require_POST
def garden_timer(request: HttpRequest, pk: int) -> HttpResponse:
    timer = get_object_or_404(Alert, pk=pk, kind=Alert.Kind.GARDEN)
    with errors_shown(request):
        if "back" in request.POST:
            gardens.end_timer(timer, signed_in(request))
        elif "more" in request.POST:
            gardens.extend_timer(timer, signed_in(request))
    return back(request)
