import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from tools.connectors.spreadsheets.profiles import MissingColumns
from tools.connectors.spreadsheets.tables import MAX_BYTES
from tools.management.base import ShopCommand
from tools.models import Shop
from tools.order_files import Tally, open_table, read_orders
from tools.orders import upsert_orders

DAY_FIRST = {"day-first": True, "month-first": False}


class Command(ShopCommand):
    help = "Import orders from a CSV, XLSX or XLS file. Importing it again changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--dry-run", action="store_true", help="Report, and store nothing.")
        parser.add_argument("--json", action="store_true", dest="as_json")
        parser.add_argument(
            "--dates", choices=DAY_FIRST, help="How to read 01/02/2027, if the file does not show."
        )

    def handle(self, *, file: Path, dry_run: bool, as_json: bool, dates: str, **_: Any) -> None:
        shop, tally = Shop.live(), Tally()
        try:
            with file.open("rb") as opened:
                table = open_table(opened.read(MAX_BYTES + 1))
            orders = read_orders(shop=shop, table=table, day_first=DAY_FIRST.get(dates))
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        except MissingColumns as error:
            raise CommandError(f"{error} Upload it in the admin to map its columns.") from error
        for result in upsert_orders(shop=shop, records=orders, dry_run=dry_run):
            tally.add(result)

        body = tally.body()
        if as_json:
            self.stdout.write(json.dumps(body, ensure_ascii=False))
        else:
            self._describe(body, tally, dry_run=dry_run)
        if errors := body["errors"]:
            first = "Row {row}: {message}".format_map(errors[0])
            hint = " For dates, use --dates." if orders.spelling.doubted_a_date else ""
            raise CommandError(f"{len(errors)} of {len(orders)} orders refused. {first}{hint}")

    def _describe(self, body: dict[str, Any], tally: Tally, *, dry_run: bool) -> None:
        for remark in [*body["errors"], *body["warnings"]]:
            self.stdout.write("Row {row}: {message}".format_map(remark))
        counts = "{created} created, {updated} updated, {unchanged} unchanged.".format_map(body)
        self.stdout.write(f"{counts} Nothing was stored." if dry_run else counts)
        if tally.without_buyer:
            self.stdout.write(
                f"Orders with no buyer id: {tally.without_buyer}. No signed-in buyer sees them."
            )
