#!/usr/bin/env python3
"""Changes one cell among many rows with sheet_edit and with openpyxl, in turns and as whole processes.

Run it with a Python that has openpyxl and XlsxWriter. A total under the rows depends on the cell, and only Deskhand
calculates it. Memory is the peak of the proportional memory of the process and its child. It fails above 0.1 of the time or 0.25 of the memory.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import xlsxwriter

target = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target"))
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--deskhand", default=target / "release/deskhand")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()
PEER = "import openpyxl; book = openpyxl.load_workbook('a.xlsx'); book.active['E100'] = 5000; book.save('a.xlsx')"
EDIT = {"path": "a.xlsx", "edits": [{"action": "set", "cell": "E100", "value": 5000}]}


def write(path: Path, rows: int) -> int:
    """Gives the total after the edit."""
    draw = random.Random(1)
    amounts = [draw.randint(1, 999) for _ in range(rows)]
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for row, amount in enumerate(amounts):
            sheet.write_row(row, 0, [row, f"item {draw.randint(1, 5000)}", draw.random(), f"note {row}", amount])
        sheet.write_formula(rows, 4, f"=SUM(E1:E{rows})", None, sum(amounts))
    return sum(amounts) - amounts[99] + 5000


def memory(process: int) -> int:
    try:
        own = int(re.search(r"Pss:\s*(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text())[1])
        children = " ".join(it.read_text() for it in Path(f"/proc/{process}/task").glob("*/children"))
        return own + sum(memory(int(it)) for it in children.split())
    except (OSError, TypeError):
        return 0


def run(command: list) -> tuple[float, float, str]:
    shutil.copy(work / "clean.xlsx", work / "a.xlsx")
    with tempfile.TemporaryDirectory() as home:
        start, peak = time.perf_counter(), 0
        with subprocess.Popen(command, cwd=work, env=os.environ | {"DESKHAND_HOME": home}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
            while process.poll() is None:
                peak = max(peak, memory(process.pid))
                time.sleep(0.02)
            assert process.returncode == 0
            return time.perf_counter() - start, peak / 1024, process.stdout.read()


with tempfile.TemporaryDirectory() as folder:
    work = Path(folder)
    ours = [options.deskhand, "call", "sheet_edit", json.dumps(EDIT), "--allow", f"write({work})"]
    for rows in (20_000, 200_000):
        total = write(work / "clean.xlsx", rows)
        rounds = [(run(ours), run([sys.executable, "-c", PEER])) for _ in range(options.rounds)]
        assert all(f"→ {total}" in it[0][2] for it in rounds), rounds[0][0][2]
        (own_time, own_memory), (their_time, their_memory) = ([statistics.median(it[side][part] for it in rounds) for part in (0, 1)] for side in (0, 1))
        print(f"{rows:7} rows: {own_time:.2f} s and {own_memory:.0f} MiB, against {their_time:.2f} s and {their_memory:.0f} MiB: "
              f"{own_time / their_time:.2f} and {own_memory / their_memory:.2f}", flush=True)
sys.exit(own_time > 0.1 * their_time or own_memory > 0.25 * their_memory)
