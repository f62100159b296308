from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from care import enrolment
from care.models import Resident
from frontend.access import managers_only


@managers_only
def resident_list(request: HttpRequest) -> HttpResponse:
    residents = Resident.objects.annotate(enrolments=Count("templates", Q(templates__learned=False))).order_by(
        "name", "pk"
    )
    return render(request, "residents.html", {"residents": residents})


@managers_only
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    resident = get_object_or_404(Resident, pk=pk)
    if request.method != "POST":
        return render(request, "withdraw.html", {"resident": resident})
    enrolment.withdraw(resident)
    return redirect("residents")
