#!/usr/bin/env python3
"""Times a first and a second query on a large CSV file against sqlite3 and DuckDB.

Usage: tests/bench/tables.py [--deskhand BIN] [--python PYTHON] [ROWS…], after `cargo build --release`.
Without a Python that has DuckDB, it installs that under target/tools.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).resolve().parents[2] / "target"))
RUNS = 5
QUERY = "SELECT region, count(*), round(sum(units * price), 2) FROM data GROUP BY region ORDER BY region"
DUCKDB = "import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.argv[1].replace('data', \"'a.csv'\")).fetchall()))"
CALLS = {
    "query": ("sql", {"database": "a.csv", "statements": [QUERY]}),
    "read of 5 rows": ("csv_read", {"path": "a.csv", "limit": 5}),
}


def with_duckdb():
    python = TARGET / "tools/duckdb/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", "duckdb"], check=True)
    return python


def write_table(path, rows):
    draw = random.Random(1)
    with open(path, "w") as file:
        file.write("id,date,region,customer,units,price\n")
        for row in range(rows):
            date = f"2025-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
            region = draw.choice(["North", "South", "East", "West"])
            figures = f"{draw.randint(1, 500)},{draw.lognormvariate(3, 1):.2f}"
            file.write(f"{row + 1},{date},{region},Customer {draw.randint(1, 50_000)},{figures}\n")


def timed(work):
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def printed(command, folder, env=None):
    return json.loads(subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, check=True).stdout)


def peers(python, folder):
    """Each as a whole process. sqlite3 imports into memory, and reads every column as text."""
    sqlite = ["sqlite3", "-json", ":memory:", ".import --csv a.csv data", QUERY]
    yield "sqlite3 .import and the query", *timed(lambda: [list(row.values()) for row in printed(sqlite, folder)])
    yield "DuckDB", *timed(lambda: printed([python, "-c", DUCKDB, QUERY], folder))


def each_call_twice(way, call):
    for name, (tool, arguments) in CALLS.items():
        for turn in ["first", "second"]:
            seconds, text = timed(lambda: call(tool, arguments))
            rows = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| ")][1:]
            assert rows, text
            yield f"{way}, {turn} {name}", seconds, [[it[0], int(it[1]), float(it[2])] for it in rows] if tool == "sql" else None


def fresh_home(deskhand, folder):
    shutil.rmtree(f"{folder}/.home", ignore_errors=True)
    env = {**os.environ, "DESKHAND_HOME": f"{folder}/.home"}
    # The very first start makes the journal.
    printed([deskhand, "call", "calculator", '{"expression": "1"}', "--json"], folder, env)
    return env


def by_command_line(deskhand, folder):
    env = fresh_home(deskhand, folder)
    yield from each_call_twice("`deskhand call`", lambda tool, it: printed([deskhand, "call", tool, json.dumps(it), "--json"], folder, env)["text"])


def by_mcp(deskhand, folder):
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with subprocess.Popen([deskhand, "mcp"], cwd=folder, env=fresh_home(deskhand, folder), **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method, params):
            send(id=1, method=method, params=params)
            return next(it["result"] for it in map(json.loads, server.stdout) if "id" in it)

        ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}})
        send(method="notifications/initialized")
        yield from each_call_twice("MCP", lambda tool, it: ask("tools/call", {"name": tool, "arguments": it})["content"][0]["text"])


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--deskhand", type=Path, default=TARGET / "release/deskhand")
    parser.add_argument("--python")
    parser.add_argument("rows", type=int, nargs="*", default=[100_000, 1_000_000])
    args = parser.parse_args()
    deskhand, python = args.deskhand.resolve(), args.python or with_duckdb()
    print("| Rows | What | Time, s | Of sqlite3's |\n|---|---|---|---|")
    for rows in args.rows:
        with tempfile.TemporaryDirectory() as folder:
            write_table(f"{folder}/a.csv", rows)
            runs = [[*peers(python, folder), *by_command_line(deskhand, folder), *by_mcp(deskhand, folder)] for _ in range(RUNS)]
        for name, _, answer in runs[0]:
            for got, wanted in zip(answer or [], runs[0][0][2], strict=answer is not None):
                assert got[:2] == wanted[:2] and abs(got[2] - wanted[2]) < 0.011, (name, got, wanted)
        medians = [(same[0][0], statistics.median(it[1] for it in same)) for same in zip(*runs)]
        for name, seconds in medians:
            print(f"| {rows:,} | {name} | {seconds:.2f} | {seconds / medians[0][1]:.2f} |", flush=True)


main()
