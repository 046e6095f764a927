import json

import pytest

from tests.servers import free_port

MODEL = {"AGENT_BASE_URL": "http://127.0.0.1:9/v1", "AGENT_MODEL": "m", "AGENT_API_KEY": "k"}


def assert_refused(result, cause):
    assert result.returncode == 1
    assert result.stdout == ""
    [line] = result.stderr.splitlines()
    assert cause in line


def read_settings(shopagent, *expressions, **variables):
    code = f"from django.conf import settings as s; print(json.dumps([{','.join(expressions)}]))"
    result = shopagent.run("shell", "-v0", "-c", f"import json; {code}", **variables)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"AGENT_API_KEY": "k"}, "set AGENT_BASE_URL and AGENT_MODEL"),
        (MODEL | {"AGENT_BASE_URL": "api.example.com"}, "AGENT_BASE_URL must be an address"),
        ({"AGENT_TIMEOUT": "30s"}, "AGENT_TIMEOUT must be a number"),
        ({"AGENT_TIMEOUT": "nan"}, "AGENT_TIMEOUT must be a number"),
        ({"SHOPAGENT_PROXIES": "-1"}, "SHOPAGENT_PROXIES must be a whole number"),
        ({"SHOPAGENT_CHAT_RATE": "30/month"}, "such as 30/min"),
        ({"SHOPAGENT_BUYER_SECRET": "short"}, "at least 32 characters"),
        ({"SHOPAGENT_PUBLIC_URL": "https://shop.example/help"}, "takes no path"),
        ({"SHOPAGENT_DATA_DIR": "/dev/null/var"}, "SHOPAGENT_DATA_DIR cannot be used"),
        ({"SHOPAGENT_SMTP_URL": "smtp://127.0.0.1"}, "needs SHOPAGENT_MAIL_FROM"),
        ({"DATABASE_URL": "mysql://127.0.0.1/shop"}, "DATABASE_URL must look like"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(shopagent, variables, cause):
    assert_refused(shopagent.run("serve", **variables), cause)


@pytest.mark.parametrize(
    "command", [["migrate"], ["serve", "--port", str(free_port())]], ids=["migrate", "serve"]
)
def test_an_unreachable_database_is_named_without_its_password(shopagent, command):
    result = shopagent.run(*command, DATABASE_URL=f"postgres://a:hunter2@127.0.0.1:{free_port()}/b")

    assert_refused(result, "Cannot use the database at DATABASE_URL")
    assert "hunter2" not in result.stderr


def test_a_command_before_the_first_migration_says_to_migrate(shopagent):
    assert_refused(shopagent.run("clearsessions"), "Run `shopagent migrate` first")


def test_dotenv_is_read_as_people_save_it_and_the_environment_wins(shopagent):
    lines = [
        "AGENT_BASE_URL = http://127.0.0.1:9/v1  # local",
        'export AGENT_MODEL="通义"',
        "AGENT_API_KEY=$ecret",
        "AGENT_TIMEOUT=",
        "SHOPAGENT_CHAT_RATE=1/min",
    ]
    (shopagent.folder / ".env").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    names = [f"s.{name}" for name in [*MODEL, "AGENT_TIMEOUT", "SHOPAGENT_CHAT_RATE"]]

    values = read_settings(shopagent, *names, SHOPAGENT_CHAT_RATE="2/min")

    assert values == ["http://127.0.0.1:9/v1", "通义", "$ecret", 30, "2/min"]


def test_the_demo_shares_only_the_model_with_the_real_shop(shopagent):
    real = {"DATABASE_URL": "postgres://127.0.0.1/shop", "SHOPAGENT_BUYER_SECRET": "s" * 32}
    names = ["str(s.DATABASES['default']['NAME'])", "s.SHOPAGENT_BUYER_SECRET", "s.AGENT_MODEL"]

    database, secret, model = read_settings(shopagent, *names, SHOPAGENT_DEMO="1", **real, **MODEL)

    assert database == str(shopagent.folder / "var/demo/shopagent.sqlite3")
    assert secret == (shopagent.folder / "var/demo/secrets/buyer").read_text()
    assert model == "m"


def test_an_https_address_is_all_that_the_deployment_checks_need(shopagent):
    check = ["check", "--deploy", "--fail-level=WARNING"]

    result = shopagent.run(*check, SHOPAGENT_PUBLIC_URL="https://help.shop.example")

    assert "no issues (0 silenced)" in result.stdout, result.stderr
