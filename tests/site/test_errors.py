import json
import logging
import sys

import pytest
from django.db import OperationalError, connection
from django.urls import path

from shopagent_site import urls
from shopagent_site.logs import MaskedJsonFormatter

pytestmark = pytest.mark.django_db
SHOP = {"origin": "https://shop.example", "access-control-request-method": "POST"}


@pytest.fixture
def broken(client, monkeypatch, settings):
    def view(request):
        raise RuntimeError("internal detail")

    monkeypatch.setattr(
        urls, "urlpatterns", [path("api/x", view), path("x", view), *urls.urlpatterns]
    )
    settings.ROOT_URLCONF = urls.__name__
    client.raise_request_exception = False
    return client


def logged(message, *args, exc_info=None):
    record = logging.LogRecord("tools", logging.ERROR, "pay.py", 7, message, args, exc_info)
    return MaskedJsonFormatter().format(record)


@pytest.mark.parametrize("address", ["/api", "/api/nothing", "/api/chat/"])
def test_an_unknown_api_route_is_a_json_404(client, address):
    response = client.post(address)

    assert (response.status_code, response.json()["code"]) == (404, "not_found")


def test_a_crash_under_the_api_is_json_and_tells_nothing(broken):
    response = broken.get("/api/x")

    assert (response.status_code, response.json()["code"]) == (500, "server_error")
    assert "internal detail" not in response.text


@pytest.mark.parametrize("address", ["/api/chat", "/api/chat/stream", "/admin/login/"])
def test_a_database_that_is_down_is_503_with_a_time_to_retry(client, address):
    def refuse(*query):
        raise OperationalError("internal detail")

    client.raise_request_exception = False
    with connection.execute_wrapper(refuse):
        response = client.post(address, {"question": "Hi"}, content_type="application/json")

    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert "The database is down" in response.text
    assert "internal detail" not in response.text


def test_a_crash_elsewhere_is_a_page_that_needs_no_database(broken, django_assert_num_queries):
    with django_assert_num_queries(0):
        response = broken.get("/x")

    assert response.status_code == 500
    assert "Something went wrong" in response.text


@pytest.mark.parametrize("address", ["/api/chat", "/admin/login/"])
def test_an_unknown_host_is_told_which_setting_to_change(client, address):
    response = client.get(address, headers={"host": "elsewhere.example"})

    assert response.status_code == 400
    assert "SHOPAGENT_PUBLIC_URL" in response.text


@pytest.mark.parametrize("address", ["/api/chat", "/api/chat/stream", "/api/sessions/s/messages"])
def test_a_shops_pages_may_call_the_chat_api_without_cookies(client, address):
    headers = client.options(address, headers=SHOP).headers

    assert headers["Access-Control-Allow-Origin"] == "*"
    assert "authorization" in headers["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Credentials" not in headers


@pytest.mark.parametrize("address", ["/api/orders/A1", "/api/refunds", "/admin/login/"])
def test_other_sites_pages_may_call_nothing_else(client, address):
    assert "Access-Control-Allow-Origin" not in client.options(address, headers=SHOP).headers


def test_a_log_record_is_one_masked_line_of_json():
    try:
        raise ValueError("no buyer has the number 13812345678")
    except ValueError:
        line = logged("Writing to %s\nfailed", "mei.lin@example.com", exc_info=sys.exc_info())

    assert "\n" not in line
    assert "13812345678" not in line
    assert "mei.lin@example.com" not in line
    assert "ValueError" in json.loads(line)["exception"]


def test_a_record_that_cannot_be_masked_is_withheld():
    line = logged("%d", "13812345678")

    assert json.loads(line)["message"] == "A record from pay:7 was withheld."
