#!/usr/bin/env python3
"""Times moving, copying and deleting 1,000 and 10,000 files, and undoing each, as whole processes.

It fails if ten times the files take more than 12 times the processor time.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

target = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).resolve().parents[2] / "target"))
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--deskhand", type=Path, default=target / "release/deskhand")
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("cases", nargs="*", help="by default, all")
options = parser.parse_args()

SIZES, MOST = (1000, 10_000), 12


def pairs(names, destination):
    return {"moves": [{"path": f"in/{name}", "destination": destination(name)} for name in names]}


# The tool, and its arguments for these names.
CASES = {
    "move": ("file_move", lambda names: pairs(names, lambda name: "out/")),
    "move-over": ("file_move", lambda names: pairs(names, lambda name: f"old/{name}") | {"overwrite": True}),
    # Outside the workspace, each folder is another rule for the question to offer.
    "move-apart": ("file_move", lambda names: pairs(names, lambda name: f"../away/{name}.d/")),
    "copy": ("file_copy", lambda names: pairs(names, lambda name: "old/" + name + ".copy")),
    "delete": ("file_delete", lambda names: {"path": "in", "recursive": True}),
}


def measure(root, *words, given=""):
    """Seconds of processor time, and on the clock."""
    start, before = time.perf_counter(), os.times()
    environment = {**os.environ, "DESKHAND_HOME": str(root / "own")}
    command = [options.deskhand.resolve(), *words]
    ran = subprocess.run(command, cwd=root / "work", env=environment, input=given, text=True, capture_output=True)
    assert ran.returncode == 0, ran.stdout[:500] + ran.stderr[:500]
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return used, time.perf_counter() - start


def state(root):
    return {path: path.read_text() for folder in ("work", "away") for path in (root / folder).rglob("*") if path.is_file()}


def trial(case, count):
    tool, arguments = CASES[case]
    names = [f"{number:05}.txt" for number in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for part in ("in", "old"):
            (root / "work" / part).mkdir(parents=True)
            for name in names:
                (root / "work" / part / name).write_text(f"{part} {name}")
        before = state(root)
        call = measure(root, "call", tool, "-", "--auto", given=json.dumps(arguments(names)))
        assert len(state(root).keys() ^ before.keys()) >= count
        undo = measure(root, "undo")
        assert state(root) == before
    return call, undo


print("| Case | 1,000 files, s | 10,000 files, s | Ratio | On the clock, s |\n|---|---|---|---|---|")
worst = 0
for case in options.cases or CASES:
    rounds = [[trial(case, count) for count in SIZES] for _ in range(options.rounds)]
    for part, name in enumerate([case, f"undo of {case}"]):
        few, many = ([statistics.median(each[size][part][clock] for each in rounds) for clock in (0, 1)] for size in (0, 1))
        worst = max(worst, many[0] / few[0])
        print(f"| {name} | {few[0]:.2f} | {many[0]:.2f} | {many[0] / few[0]:.1f} | {few[1]:.2f} and {many[1]:.2f} |", flush=True)
sys.exit(worst > MOST)
