from django.db import InterfaceError, OperationalError, connection

# What a query raises when the database is down, full or too busy, and is worth trying again.
OUTAGES = (OperationalError, InterfaceError)


def release_connection() -> None:
    """Hand a pooled connection back before a long wait. The next query takes another."""
    if getattr(connection, "pool", None) and not connection.in_atomic_block:
        connection.close()
