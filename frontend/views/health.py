from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from care.health.account import account
from care.health.answers import for_a_monitor


def health_page(request: HttpRequest) -> HttpResponse:
    return render(request, "health.html", {"account": account()})


def health_endpoint(request: HttpRequest) -> HttpResponse:
    answer = for_a_monitor()
    return JsonResponse(answer, status=200 if answer["ok"] else 503)
