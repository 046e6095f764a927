"""What importing 100,000 orders costs, and how chat answers meanwhile (Linux, SQLite).

python -m benchmarks.imports [csv|xlsx]
"""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.request import Request, urlopen

import xlsxwriter

from tests.servers import MANAGE, Installation

ROWS = 100_000


def shopify_export(fulfilment: str) -> Iterator[list[object]]:
    """One order a row, which is the most work for the rows, and as wide as a real export."""
    for number in range(ROWS):
        row = {
            "Name": f"#{1000 + number}",
            "Email": f"buyer{number}@example.com",
            "Financial Status": "paid",
            "Fulfillment Status": fulfilment,
            "Currency": "USD",
            "Shipping": "5.00",
            "Taxes": "0.00",
            "Total": f"{25 + number % 900}.50",
            "Discount Amount": "0.00",
            "Refunded Amount": "0.00",
            "Created at": f"2026-09-{1 + number % 28:02} 10:{number % 60:02}:00 -0400",
            "Lineitem quantity": 1,
            "Lineitem name": f"Kettle, size {number % 50}",
            "Lineitem price": f"{20 + number % 900}.50",
            "Lineitem sku": f"K{number % 50}",
            "Shipping Name": f"Buyer {number}",
            "Shipping Address1": f"{number} Example Street",
            "Shipping City": "Springfield",
            "Shipping Phone": f"+1555{number:07}",
            "Payment Reference": f"c{number:012}.1",
        } | {f"Other {index}": "some text" if index < 25 else "" for index in range(59)}
        if number == 0:
            yield list(row)
        yield list(row.values())


def write(path: Path, rows: Iterator[list[object]]) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)


def chat_seconds(url: str) -> float:
    body = json.dumps({"question": "What is your return policy?"}).encode()
    began = time.monotonic()
    urlopen(Request(f"{url}/api/chat", body, {"Content-Type": "application/json"})).close()
    return time.monotonic() - began


def measure(label: str, path: Path, url: str) -> None:
    began, waits = time.monotonic(), []
    command = [sys.executable, MANAGE, "import_orders", path]
    environment = {"SHOPAGENT_DATA_DIR": str(path.parent / "var")}
    with subprocess.Popen(command, cwd=path.parent, env=environment) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            waits.append(chat_seconds(url))
            time.sleep(0.2)
    usage = ended[2]
    cpu = usage.ru_utime + usage.ru_stime
    print(
        f"{label}: {time.monotonic() - began:.0f} s, {cpu:.1f} s of CPU,"
        f" {usage.ru_maxrss / 1024:.0f} MB. Chat: median {statistics.median(waits) * 1000:.0f} ms,"
        f" slowest {max(waits) * 1000:.0f} ms, of {len(waits)}",
        flush=True,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as installation:
        server = installation.start("serve", SHOPAGENT_CHAT_RATE="100/sec")
        chat_seconds(server.url)
        file = Path(folder, f"orders.{sys.argv[1] if sys.argv[1:] else 'csv'}")
        for label, fulfilment in [("New", "unfulfilled"), ("Changed", "fulfilled")]:
            write(file, shopify_export(fulfilment))
            measure(f"{label}, {file.stat().st_size / 1e6:.0f} MB", file, server.url)
