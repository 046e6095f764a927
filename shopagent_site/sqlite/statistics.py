"""Telling SQLite's planner that a shop or a release narrows a search less than anything else.

Left alone, it takes every indexed column for equally selective, and can walk all the live shop's
rows to find three of them. ANALYZE would be worse: a young shop's figures favour table scans, and
an open connection keeps the figures that it first read. So these are fixed, at any size.
"""

from django.db import connection, transaction

ROWS = 1_000_000
# Few enough that the index still beats a scan, for a sandbox has no other.
ROWS_PER_SHOP = 20_000
ROWS_PER_VALUE = 20

BROAD_INDEXES = """
    SELECT t.name, i.name, i."unique", (SELECT count(*) FROM pragma_index_info(i.name))
    FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
    WHERE t.type = 'table' AND c.seqno = 0 AND c.name IN ('shop_id', 'release_id')
"""


@transaction.atomic
def fix_statistics() -> None:
    with connection.cursor() as cursor:
        # Measures nothing. The first makes the table, and the second has it read.
        cursor.execute("ANALYZE sqlite_master")
        cursor.execute("DELETE FROM sqlite_stat1")
        for table, index, is_unique, columns in cursor.execute(BROAD_INDEXES).fetchall():
            estimates = [ROWS, ROWS_PER_SHOP, *[ROWS_PER_VALUE] * (columns - 1)]
            if is_unique:
                estimates[-1] = 1
            row = [table, index, " ".join(map(str, estimates))]
            cursor.execute("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", row)
        cursor.execute("ANALYZE sqlite_master")
