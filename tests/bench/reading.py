#!/usr/bin/env python3
"""doc_read against markitdown, pdftotext and openpyxl, interleaved.

Run it with a Python that has markitdown[all], openpyxl, XlsxWriter and reportlab. markitdown and openpyxl work inside this
process, already imported, and Deskhand is called over MCP and as a whole process. Its cache is emptied before
each call, except in the column "again". It fails if a call over MCP misses its aim. openpyxl is also
timed as a whole process, beside Deskhand as one.
"""

import argparse
import inspect
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import markitdown
import openpyxl
import xlsxwriter
from reportlab.pdfgen.canvas import Canvas

target = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target"))
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--deskhand", default=target / "release/deskhand")
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("folder", type=Path, help="mixed documents")
options = parser.parse_args()
warnings.simplefilter("ignore")
random.seed(1)
WORDS = ["".join(random.choices("etaoinshrdlucmfw", k=random.randint(2, 9))) for _ in range(5000)]


def long_pdf(path, pages):
    canvas = Canvas(str(path))
    for _ in range(pages):
        text = canvas.beginText(60, 780)
        text.textLines([" ".join(random.choices(WORDS, k=12)) for _ in range(48)])
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()


def large_sheet(path, rows, is_shared):
    """Excel keeps all texts in a shared list, and some libraries write them into the cells."""
    with xlsxwriter.Workbook(path, {"constant_memory": not is_shared}) as book:
        sheet = book.add_worksheet()
        for row in range(rows):
            sheet.write_row(row, 0, [row, random.choice(WORDS), random.random(), f"note {row}", random.randint(1, 999)])


def their_range(path):
    book = openpyxl.load_workbook(path, read_only=True)
    assert len(list(book.active.iter_rows(min_row=2, max_row=9, max_col=3, values_only=True))) == 8
    book.close()


def ask(method, params):
    print(json.dumps({"jsonrpc": "2.0", "id": time.monotonic_ns() % 10**9, "method": method, "params": params}), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())["result"]


def over_mcp(tool, arguments):
    result = ask("tools/call", {"name": tool, "arguments": arguments})
    assert not result.get("isError"), result


def as_process(tool, arguments):
    run([options.deskhand, "call", tool, json.dumps(arguments)])


def run(command):
    subprocess.run(command, cwd=work, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)


def timed(work, is_cold=True):
    if is_cold:
        shutil.rmtree(Path(home, "cache"), ignore_errors=True)
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def compare(title, peer, tool, calls, aim):
    ours = lambda how: lambda: [how(tool, arguments) for arguments in calls]
    ways = [(peer, True), (ours(as_process), True), (ours(over_mcp), True), (ours(over_mcp), False)]
    rounds = [[timed(*way) for way in ways] for _ in range(options.rounds)]
    theirs, process, call, again = map(statistics.median, zip(*rounds))
    print(f"{title:52} peer {theirs:6.0f} ms  MCP {call:6.0f} ms ({call / theirs:.2f})  again {again:5.0f} ms  "
          f"process {process:6.0f} ms ({process / theirs:.2f})", flush=True)
    return call / theirs <= aim


def both_read(path):
    """Without OCR, which markitdown does not do."""
    try:
        converter.convert(path)
    except Exception:
        return False
    result = ask("tools/call", {"name": "doc_read", "arguments": {"path": path.name}})
    return not result.get("isError") and "OCR" not in result["content"][0]["text"]


converter = markitdown.MarkItDown()
with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as work:
    environment = os.environ | {"DESKHAND_HOME": home}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([options.deskhand, "mcp"], cwd=work, env=environment, **pipes) as server:
        ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin)
        endings = {".pdf", ".docx", ".pptx", ".xlsx", ".xls", ".html", ".epub", ".msg"}
        mixed = [Path(shutil.copy(path, work)) for path in sorted(options.folder.rglob("*")) if path.suffix in endings]
        mixed = list(filter(both_read, mixed))
        print(f"markitdown {markitdown.__version__}, openpyxl {openpyxl.__version__}, load {os.getloadavg()[0]:.1f}")
        calls = [{"path": path.name} for path in mixed]
        met = [compare(f"{len(mixed)} mixed files, markitdown", lambda: list(map(converter.convert, mixed)), "doc_read", calls, 0.2)]
        for pages in (500, 5000):
            long_pdf(Path(work, "long.pdf"), pages)
            whole = lambda: run(["pdftotext", "long.pdf", "-"])
            met.append(compare(f"A PDF of {pages} pages, pdftotext", whole, "doc_read", [{"path": "long.pdf"}], 1))
        first = lambda: run(["pdftotext", "-l", "2", "long.pdf", "-"])
        compare("50 lines of it, pdftotext on two pages", first, "file_read", [{"path": "long.pdf", "limit": 50}], 1)
        for rows, is_shared in [(20_000, True), (200_000, True), (200_000, False)]:
            large_sheet(path := Path(work, "large.xlsx"), rows, is_shared)
            calls, title = [{"path": path.name, "range": "A2:C9"}], f"A2:C9 of {rows} rows, {'shared' if is_shared else 'inline'} texts"
            met.append(compare(f"{title}, openpyxl", lambda: their_range(path), "doc_read", calls, 1))
            script = "import openpyxl\n" + inspect.getsource(their_range) + "their_range('large.xlsx')"
            compare("The same, openpyxl as a process", lambda: run([sys.executable, "-c", script]), "doc_read", calls, 1)
sys.exit(not all(met))
