import logging
import sys
from pathlib import Path

from django.conf import settings
from django.core.management import execute_from_command_line
from django.http import HttpResponse, JsonResponse
from django.urls import path
from pricing import total


def swallow(request):
    try:
        total({})
    except KeyError:
        logging.exception("The total was left out")
    return JsonResponse({})


urlpatterns = [
    path("", lambda request: HttpResponse(Path("page.html").read_text())),
    path("crash", lambda request: JsonResponse({"total": total({})})),
    path("swallow", swallow),
    path("fine", lambda request: JsonResponse({})),
]
settings.configure(DEBUG=True, ROOT_URLCONF=__name__, SECRET_KEY="made-up")
execute_from_command_line(sys.argv)
