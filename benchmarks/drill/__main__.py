"""python -m benchmarks.drill sqlite|postgresql [--short] [--faults N] [--seed N] [--logs FOLDER]"""

import argparse
import os
import secrets
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path

import django

from benchmarks.drill.storage import PostgreSQL, Volume
from tests.gateways import WEBHOOK_SECRET, ShopPayouts
from tests.model_server import ModelServer


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("database", choices=["sqlite", "postgresql"])
    parser.add_argument("--short", action="store_true", help="10 faults, and no waiting for leases")
    parser.add_argument("--faults", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--logs", type=Path, help="a folder to keep the servers' logs in")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *details: sys.exit("Stopped."))

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="shopagent-drill-")))
        folder.chmod(0o711)
        if options.logs:
            stack.callback(_keep_logs, folder, options.logs)
        volume = stack.enter_context(Volume(folder / "volume"))
        postgresql = None
        if options.database == "postgresql":
            postgresql = PostgreSQL(volume.path / "postgresql", log=folder / "postgresql.log")
            stack.enter_context(postgresql)
        if not volume.is_mounted:
            instead = "that fault is left out" if postgresql else "a file-size limit stands in"
            print(f"Mounting a volume to fill was refused, so {instead}.")
        model, gateway = stack.enter_context(ModelServer()), stack.enter_context(ShopPayouts())
        variables = model.variables | {
            "AGENT_TIMEOUT": "5",
            "DATABASE_URL": postgresql.url if postgresql else "",
            "SHOPAGENT_DATA_DIR": str(volume.path / "shopagent"),
            "SHOPAGENT_SECRET_KEY": secrets.token_urlsafe(48),
            "SHOPAGENT_BUYER_SECRET": secrets.token_urlsafe(48),
            "SHOPAGENT_PAYOUT": "webhook",
            "SHOPAGENT_PAYOUT_URL": gateway.url,
            "SHOPAGENT_WEBHOOK_SECRET": WEBHOOK_SECRET,
        }
        _set_up_django(folder, variables)
        from benchmarks.drill.run import run

        parts = {"model": model, "gateway": gateway, "volume": volume, "postgresql": postgresql}
        return run(options, folder, variables, **parts)


def _set_up_django(folder, variables):
    """On the servers' database, with nothing taken from the developer's own settings."""
    for name in [name for name in os.environ if name.startswith(("AGENT_", "SHOPAGENT_"))]:
        del os.environ[name]
    os.environ.update(variables, DJANGO_SETTINGS_MODULE="shopagent_site.settings")
    with chdir(folder):
        django.setup()


def _keep_logs(folder, destination):
    destination.mkdir(parents=True, exist_ok=True)
    for log in folder.glob("*.log"):
        shutil.copy(log, destination)


if __name__ == "__main__":
    sys.exit(main())
