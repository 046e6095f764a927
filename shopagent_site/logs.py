import json
import logging
from datetime import UTC, datetime

from conversations.log_context import trace_id_for
from tools.masking import mask_text


class MaskedJsonFormatter(logging.Formatter):
    """One JSON object a line. What cannot be masked is not written."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
        }
        if trace_id := trace_id_for(record.exc_info[1] if record.exc_info else None):
            entry["trace_id"] = trace_id
        try:
            entry["message"] = mask_text(record.getMessage())
            if record.exc_info:
                entry["exception"] = mask_text(self.formatException(record.exc_info))
        except Exception:
            # Left to itself, logging would print the raw message and its arguments.
            entry["message"] = f"A record from {record.module}:{record.lineno} was withheld."
        return json.dumps(entry, ensure_ascii=False)
