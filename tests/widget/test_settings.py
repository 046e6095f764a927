import pytest
from django.contrib.auth.models import Permission

from conversations import widget
from tests.factories import STAFF
from tools.models import AuditEntry

PAGE = "/admin/conversations/widgetsettings/"


@pytest.fixture(autouse=True)
def watched(monkeypatch, settings):
    monkeypatch.setattr(widget, "live_settings", widget.LiveSettings())
    settings.STAFF_EDITS_CHECK_SECONDS = 0


def save(client, **fields):
    return client.post(PAGE, {"color": "#112233", **fields})


def may_call(client, origin):
    asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
    return "Access-Control-Allow-Origin" in client.options("/api/chat", headers=asking)


def test_listing_sites_shuts_the_others_out_and_is_audited(admin_client, client):
    assert may_call(client, "https://other.example")

    save(admin_client, origins="Shop.example/cart, http://localhost:3000\nhttps://商店.example:443")

    origins = ["https://shop.example", "http://localhost:3000", "https://xn--czrs0t.example"]
    assert all(may_call(client, origin) for origin in origins)
    assert not may_call(client, "https://other.example")
    assert AuditEntry.objects.get(action="widget_changed").details["origins"] == origins


@pytest.mark.parametrize("address", ["*.shop.example", "ftp://shop.example", "a:b", "https://"])
def test_what_is_no_site_is_refused(admin_client, address):
    assert "is not a site" in save(admin_client, origins=address).text
    assert widget.stored_settings().pk is None


def test_requests_between_checks_cost_no_query(db, client, settings, django_assert_num_queries):
    widget.update_widget(actor=STAFF, origins=["https://shop.example"], color="#112233")
    widget.live_settings.current()
    settings.STAFF_EDITS_CHECK_SECONDS = 3600

    with django_assert_num_queries(0):
        assert not may_call(client, "https://other.example")
        assert client.get("/widget.json").json()["color"] == "#112233"


def test_the_snippet_names_the_public_address(admin_client, settings):
    settings.SHOPAGENT_PUBLIC_URL = "https://help.shop.example"

    assert "https://help.shop.example/static/shopagent/widget.js" in admin_client.get(PAGE).text


def test_only_an_administrator_sees_the_secret(admin_client, client, django_user_model, settings):
    clerk = django_user_model.objects.create_user("clerk", is_staff=True)
    clerk.user_permissions.add(Permission.objects.get(codename="view_widgetsettings"))
    client.force_login(clerk, "django.contrib.auth.backends.ModelBackend")

    assert client.post(f"{PAGE}secret/").status_code == save(client).status_code == 403
    assert settings.SHOPAGENT_BUYER_SECRET not in admin_client.get(PAGE).text
    assert settings.SHOPAGENT_BUYER_SECRET in admin_client.post(f"{PAGE}secret/").text
    assert AuditEntry.objects.filter(action="secret_shown").count() == 1


@pytest.mark.browser
def test_the_widget_takes_its_look_from_the_settings(visit):
    widget.update_widget(actor=STAFF, color="#112233", greeting_en="Welcome <b>in</b>.")

    page = visit().page

    assert "Welcome <b>in</b>." in page.locator(".greeting").inner_text()
    assert "#112233" in page.locator(".widget").get_attribute("style")
