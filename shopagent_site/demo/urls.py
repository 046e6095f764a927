from django.urls import path

from shopagent_site.demo import storefront

app_name = "demo"
urlpatterns = [
    path("", storefront.storefront, name="storefront"),
    path("token/<slug:buyer_id>", storefront.token, name="token"),
]
