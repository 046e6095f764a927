import time

import pytest
from django.contrib.auth.models import User

from shopagent_site.first_run import setup_link
from tools.models import Shop

pytestmark = pytest.mark.django_db

FORM = {
    "username": "mei",
    "password1": "tea-kettle-harbour",
    "password2": "tea-kettle-harbour",
    "currency": "JPY",
    "time_zone": "Asia/Tokyo",
    "return_address": "1 Harbour Road",
}


def test_the_link_makes_an_administrator_and_sets_up_the_shop(client):
    page = client.post(setup_link(""), FORM, follow=True)

    shop = Shop.live()
    assert (page.request["PATH_INFO"], page.context["user"].is_superuser) == ("/admin/", True)
    assert (shop.currency, shop.time_zone) == ("JPY", "Asia/Tokyo")
    assert (shop.return_address, shop.mode) == ("1 Harbour Road", "read_only")


def test_the_link_is_dead_once_an_administrator_exists(client, admin_user):
    assert client.post(setup_link(""), FORM).status_code == 404
    assert User.objects.count() == 1


@pytest.mark.parametrize("link", ["/setup", "/setup?token=setup", "/setup?token=设置.1.%00"])
def test_the_page_needs_the_printed_token(client, link):
    assert client.post(link, FORM).status_code == 403
    assert not User.objects.exists()


def test_the_link_expires_after_a_day(client, monkeypatch):
    link, later = setup_link(""), time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: later)

    assert client.get(link).status_code == 403


@pytest.mark.parametrize(
    "mistake",
    [
        {"password1": "12345678", "password2": "12345678"},
        {"currency": "RMB"},
        {"time_zone": "../x"},
    ],
)
def test_a_mistake_changes_nothing(client, mistake):
    page = client.post(setup_link(""), FORM | mistake)

    assert page.context["form"].errors.keys() <= mistake.keys()
    assert not User.objects.exists()
    assert Shop.live().currency == "CNY"


def test_the_page_speaks_chinese(client):
    page = client.get(setup_link(""), headers={"accept-language": "zh-CN"})

    assert "完成设置" in page.text
    assert "CNY · 人民币" in page.text
