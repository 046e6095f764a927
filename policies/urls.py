from django.urls import path

from policies.api import SearchView

urlpatterns = [path("policies/search", SearchView.as_view(), name="policy-search")]
