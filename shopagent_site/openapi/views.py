from threading import Lock

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

# drf-spectacular's settings are global while it builds a document.
_building = Lock()


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    from shopagent_site.openapi.schema import document

    with _building:
        return JsonResponse(document())


@require_safe
def viewer(request: HttpRequest) -> HttpResponse:
    return render(request, "site/api.html")
