from django.db import connection


def release_connection() -> None:
    """Hand a pooled connection back before a long wait. The next query takes another."""
    if getattr(connection, "pool", None) and not connection.in_atomic_block:
        connection.close()
