"""The comparison's load, kept up until the sweeps have run: python -m benchmarks.sustained"""

import secrets
import tempfile
from pathlib import Path

from benchmarks.drill.storage import PostgreSQL
from benchmarks.load import servers
from benchmarks.side_by_side import HEADER, MODEL_SECONDS, measure

BUYERS, SESSIONS_EACH = 200, 25
# Real buyers would have met both limits.
UNLIMITED = {"SHOPAGENT_CHAT_RATE": "1000/min", "AGENT_DAILY_TOKENS": str(10**12)}


def main() -> None:
    print(HEADER)
    with servers.model(MODEL_SECONDS) as url, tempfile.TemporaryDirectory() as name:
        measure("SQLite", servers.shopagent(url, **UNLIMITED), BUYERS, sessions=SESSIONS_EACH)
        folder = Path(name)
        folder.chmod(0o711)
        with PostgreSQL(folder / "postgresql", log=folder / "log") as postgresql:
            server = servers.shopagent(
                url,
                DATABASE_URL=postgresql.url,
                SHOPAGENT_SECRET_KEY=secrets.token_urlsafe(48),
                **UNLIMITED,
            )
            measure("PostgreSQL", server, BUYERS, sessions=SESSIONS_EACH)


if __name__ == "__main__":
    main()
