from django.conf import settings
from django.contrib import admin
from django.urls import include, path
from django.views.i18n import set_language

from conversations import widget
from shopagent_site import errors, first_run, pages
from shopagent_site.monitoring.views import MetricsView
from shopagent_site.openapi import views as openapi

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error

urlpatterns = [
    path("api/", include("conversations.urls")),
    path("", pages.home),
    path("setup", first_run.setup, name="setup"),
    path("language", set_language, name="set_language"),
    path("metrics", MetricsView.as_view()),
    path("widget.json", widget.appearance),
    path("admin/", admin.site.urls),
    path("api/schema", openapi.schema, name="api-schema"),
    path("api/docs", openapi.viewer),
    path("api/", include("tools.urls")),
    path("api/", include("policies.urls")),
]

if settings.SHOPAGENT_DEMO:
    urlpatterns.append(path("demo/", include("shopagent_site.demo.urls")))
