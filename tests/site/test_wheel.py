import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]
VISIT = """
import django, shopagent_site
from django.core.management import call_command
from django.test import Client

django.setup()
call_command("migrate", verbosity=0)
client = Client(headers={"host": "localhost", "accept-language": "zh-CN"})
print(shopagent_site.__file__, client.get("/nothing").text)
print("widget", client.get("/static/shopagent/widget.js").status_code)
"""


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path)
    # With -S, an editable install cannot lend the checkout's files.
    variables = {
        "PYTHONPATH": sysconfig.get_path("purelib"),
        "PYTHONUTF8": "1",
        "DJANGO_SETTINGS_MODULE": "shopagent_site.settings",
    }

    result = subprocess.run(
        [sys.executable, "-S", "-c", VISIT],
        cwd=tmp_path,
        env=variables,
        capture_output=True,
        text=True,
    )

    assert result.stdout.startswith(str(tmp_path)), result.stderr
    assert "前往管理后台" in result.stdout
    assert "widget 200" in result.stdout
