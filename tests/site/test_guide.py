"""Follows docs/guide.md, with the page's own Python and shell."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.servers import MANAGE, free_port, wait_until

GUIDE = Path(__file__).parents[2] / "docs/guide.md"


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def test_the_guide_ends_in_a_refund_paid_once(shopagent):
    folder, guide = shopagent.folder, GUIDE.read_text().replace("9000", str(free_port()))
    for source in blocks(guide, "python"):
        (folder / source.split()[1]).write_text(source)
    _install, _start, *steps, configure, _restart = blocks(guide, "sh")

    def shell(script):
        commands = f"""
            python() {{ "{sys.executable}" "$@"; }}
            shopagent() {{ python "{MANAGE}" "$@"; }}
        """
        run = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", commands + script],
            cwd=folder,
            env={"PATH": os.environ["PATH"]},
            capture_output=True,
            text=True,
        )
        assert (run.returncode, run.stderr) == (0, ""), run.stdout
        return run.stdout

    server = shopagent.start("serve")
    output = shell("".join([*steps, configure]).replace("http://127.0.0.1:8000", server.url))
    assert '"code":' not in output
    assert '"status":"approved"' in output
    server.stop()

    payments = folder / "payments.log"
    with payments.open("w") as log:
        receiver = subprocess.Popen([sys.executable, "payouts.py"], cwd=folder, stdout=log)
    try:
        shopagent.start("serve")
        # The worker would do this within a minute.
        shell("shopagent shell -c 'from tools.tasks import reconcile; reconcile()'")
        assert wait_until(payments.read_text) == "Paying 54.00 CNY\n"
        assert wait_until(lambda: "TRIAL-1" in shell("shopagent export_ledger"))
    finally:
        receiver.terminate()
        receiver.wait()
