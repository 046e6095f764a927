from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response

Row = TypeVar("Row", bound=Model)


class OldestFirst(CursorPagination):
    page_size = 100
    ordering = ("created_at", "pk")


def page(request: Request, rows: QuerySet[Row], body: Callable[[Row], dict[str, Any]]) -> Response:
    paginator = OldestFirst()
    results = [body(row) for row in paginator.paginate_queryset(rows, request) or []]
    return Response({"results": results, "next": paginator.get_next_link()})
