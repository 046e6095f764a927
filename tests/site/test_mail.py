import pytest
from django.core.exceptions import ImproperlyConfigured

from shopagent_site import mail_settings


@pytest.mark.parametrize(
    ("url", "server"),
    [
        ("smtps://a%40b.example:p%2Fw@mx.example", ("mx.example", 465, "a@b.example", "p/w", 0, 1)),
        ("smtp://a@b.example:pw@mx.example:2525/", ("mx.example", 2525, "a@b.example", "pw", 1, 0)),
        ("smtp+plain://localhost", ("localhost", 25, "", "", 0, 0)),
    ],
)
def test_one_url_describes_the_server(monkeypatch, url, server):
    monkeypatch.setenv("SHOPAGENT_SMTP_URL", url)

    assert mail_settings.smtp_server() == server


@pytest.mark.parametrize("url", ["mx.example", "smtp://a:hunter2@mx:port", "smtp://a:1/hunter2@mx"])
def test_a_bad_url_is_refused_without_its_password(monkeypatch, url):
    monkeypatch.setenv("SHOPAGENT_SMTP_URL", url)

    with pytest.raises(ImproperlyConfigured, match="SHOPAGENT_SMTP_URL must look like") as refusal:
        mail_settings.smtp_server()

    assert "hunter2" not in str(refusal.value)


def test_the_demo_has_no_mail_server(monkeypatch):
    monkeypatch.setenv("SHOPAGENT_SMTP_URL", "smtps://mx.example")
    monkeypatch.setenv("SHOPAGENT_DEMO", "1")

    assert not mail_settings.smtp_server().host
