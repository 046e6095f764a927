import re
from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import Permission, User

pytestmark = pytest.mark.django_db


def sign_in(client, password, **request):
    return client.post("/admin/login/", {"username": "admin", "password": password}, **request)


def sidebar_links(client):
    groups = client.get("/admin/").context["sidebar_navigation"]
    return [item["link"] for group in groups for item in group["items"]]


def test_the_root_leads_to_the_admin(client):
    assert client.get("/").url == "/admin/"


def test_the_sidebar_shows_only_what_one_may_view(client):
    clerk = User.objects.create(username="clerk", is_staff=True)
    clerk.user_permissions.add(Permission.objects.get(codename="view_group"))
    client.force_login(clerk)

    assert sidebar_links(client) == ["/admin/", "/admin/auth/group/"]


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_every_page_in_the_sidebar_opens(admin_client, language):
    for link in sidebar_links(admin_client):
        page = admin_client.get(link, headers={"accept-language": language}, follow=True)
        assert page.status_code == 200, link
        assert not re.search(r'(src|<link[^>]*href)="(https?:)?//', page.text), link


def test_the_task_queues_tables_cannot_be_edited(admin_client):
    assert admin_client.get("/admin/django_q/schedule/add/").status_code == 404


def test_a_new_account_can_sign_in(admin_client, client):
    password = "tea-kettle-harbour"
    form = {"username": "mei", "password1": password, "password2": password}
    admin_client.post("/admin/auth/user/add/", form)

    assert client.post("/admin/login/", {"username": "mei", "password": password}).url == "/admin/"


def test_the_language_can_be_switched_before_signing_in(client):
    page = client.post("/language", {"language": "zh-hans", "next": "/admin/"}, follow=True)

    assert "欢迎回到" in page.text


def test_five_wrong_passwords_lock_out_that_address_only(client, admin_user):
    for attempt in range(5):
        sign_in(client, "wrong", headers={"x-forwarded-for": f"192.0.2.{attempt}"})

    assert sign_in(client, "password").status_code == 429
    assert sign_in(client, "password", REMOTE_ADDR="192.0.2.9").status_code == 302


def test_behind_a_proxy_the_lockout_follows_the_client(client, admin_user, settings):
    settings.REST_FRAMEWORK = settings.REST_FRAMEWORK | {"NUM_PROXIES": 1}
    for _ in range(5):
        sign_in(client, "wrong", headers={"x-forwarded-for": "192.0.2.1"})

    assert sign_in(client, "password", headers={"x-forwarded-for": "192.0.2.1"}).status_code == 429
    assert sign_in(client, "password", headers={"x-forwarded-for": "192.0.2.2"}).status_code == 302


def test_times_are_shown_in_the_shops_zone(admin_client):
    User.objects.create(username="mei", last_login=datetime(2026, 3, 1, 17, 45, tzinfo=UTC))

    assert "Mar 2, 2026 01:45" in admin_client.get("/admin/auth/user/").text
