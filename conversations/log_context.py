"""The trace id that log lines carry. The log is set up before the apps, so this imports none."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_trace_id = ContextVar("trace_id", default="")


@contextmanager
def logging_under(trace_id: str) -> Iterator[None]:
    # Not `reset`: that fails in a generator which another thread closes.
    outer = _trace_id.get()
    _trace_id.set(trace_id)
    try:
        yield
    except Exception as error:
        # Whoever catches it will log it after the turn has ended.
        vars(error).setdefault("trace_id", trace_id)
        raise
    finally:
        _trace_id.set(outer)


def trace_id_for(error: BaseException | None) -> str:
    return getattr(error, "trace_id", "") or _trace_id.get()
