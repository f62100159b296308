"""“Who is this?”. The page does not change by itself, so that no name moves under a finger."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from care import UserError
from care.models import Question, Resident, Track
from care.naming import questions
from care.naming.labels import resident_names
from care.records import audit
from frontend.access import signed_in
from frontend.forms.searches import CorrectionForm
from frontend.pages import errors_shown
from frontend.views.sightings import offer_undo

EARLIER_SHOWN = 3


def question_list(request: HttpRequest) -> HttpResponse:
    audit.note_view(carer := signed_in(request), "the questions of “Who is this?”")
    names = dict(sorted(resident_names().items(), key=lambda each: each[1].casefold()))
    shown = [_shown(each, names) for each in questions.a_round(carer)]
    return render(request, "questions.html", {"questions": shown, "names": names.items()})


def _shown(question: Question, names: dict[int, str]) -> dict[str, object]:
    theirs = Track.objects.shown().filter(occupant=question.occupant)
    return {
        "track": question.track,
        "sightings": theirs.count(),
        "earlier": theirs.exclude(pk=question.track_id).order_by("-seen_at")[:EARLIER_SHOWN],
        "likeliest": [(id, names[id]) for id in question.likeliest if id in names],
    }


@require_POST
def answer(request: HttpRequest, pk: UUID) -> HttpResponse:
    track, by = get_object_or_404(Track.objects.light(), pk=pk), signed_in(request)
    with errors_shown(request):
        if "unsure" in request.POST:
            questions.say_unsure(track, by)
            messages.info(request, "Thank you. Another carer will be asked.")
        elif "visitor" in request.POST:
            questions.say_no_resident(track, by)
            offer_undo(request, "Thank you. That is not a resident.", track)
        elif (form := CorrectionForm(request.POST)).is_valid() and not form.cleaned_data["resident"].staff:
            resident, insisted = form.cleaned_data["resident"], "sure" in request.POST
            if query := questions.name(track, resident, by, insisted):
                return render(request, "queried.html", {"track": track, "resident": resident, "query": query})
            offer_undo(request, _thanks(resident, insisted), track)
        else:
            raise UserError("Choose a resident first.")
    return redirect("questions")


def _thanks(resident: Resident, insisted: bool) -> str:
    for_today = f"Thank you. That is {resident.name}, for today."
    if insisted:
        return f"{for_today} The cameras learn nothing from it."
    if not resident.has_authority:
        return f"{for_today} The cameras cannot learn them until a manager records the authority."
    return f"Thank you. That is {resident.name}."
