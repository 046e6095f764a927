from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.views.decorators.http import require_safe

from tools.admin.desk import DeskAdmin
from tools.models import Photo
from tools.photos import photo_response


@admin.register(Photo)
class PhotoAdmin(DeskAdmin):
    """Photos have no list. Refunds and conversations show their own."""

    def get_urls(self) -> list[URLPattern]:
        return [self.route("<uuid:object_id>.jpg", require_safe(self.image_view), "image")]

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {}

    def image_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return photo_response(self.subject(request, str(object_id)))
