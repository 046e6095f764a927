"""The comparison's load, kept up until the sweeps have run: python -m benchmarks.sustained"""

import secrets
import tempfile
from pathlib import Path

from benchmarks.drill.storage import PostgreSQL
from benchmarks.load import servers
from benchmarks.load.results import HEADER, MODEL_SECONDS, measure, row

BUYERS, SESSIONS_EACH = 200, 25
# Real buyers would have met both limits.
UNLIMITED = {"SHOPAGENT_CHAT_RATE": "1000/min", "AGENT_DAILY_TOKENS": str(10**12)}


def report(label: str, model_url: str, **variables: str) -> None:
    server = servers.shopagent(model_url, **UNLIMITED, **variables)
    print(row(label, [measure(server, buyers=BUYERS, sessions=SESSIONS_EACH)]), flush=True)


def main() -> None:
    print(HEADER)
    with servers.model(MODEL_SECONDS) as url, tempfile.TemporaryDirectory() as name:
        report("SQLite", url)
        folder = Path(name)
        folder.chmod(0o711)
        with PostgreSQL(folder / "postgresql", log=folder / "log") as postgresql:
            key = secrets.token_urlsafe(48)
            report("PostgreSQL", url, DATABASE_URL=postgresql.url, SHOPAGENT_SECRET_KEY=key)


if __name__ == "__main__":
    main()
