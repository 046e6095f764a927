from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("api/", include("tools.urls")),
    path("admin/", admin.site.urls),
    path("api/", include("policies.urls")),
]
