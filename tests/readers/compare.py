#!/usr/bin/env python3
"""Compares `doc_read` with independent readers, on every document in the given folders.

A text passes if each word that a peer finds is in ours as often, and a workbook if each cell that
the peer finds has the same value. A file that a peer reads must not be refused. Whatever else
differs fails, unless `explained.toml` says why for that file and peer.
"""

import argparse
import collections
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import tomllib
import unicodedata
from pathlib import Path

import peers

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--deskhand", required=True)
parser.add_argument("--copies", type=Path, help="keeps LibreOffice's copies here for the next run")
parser.add_argument("--only", default="", help="a pattern for the files' names")
parser.add_argument("folders", nargs="+", type=Path)
options = parser.parse_args()
home = tempfile.TemporaryDirectory()
copies = options.copies or Path(home.name, "copies")


def ours(path, **arguments):
    command = [options.deskhand, "call", "doc_read", json.dumps({"path": path.name, **arguments}), "--json"]
    environment = os.environ | {"DESKHAND_HOME": home.name}
    return json.loads(subprocess.run(command, cwd=path.parent, env=environment, stdin=subprocess.DEVNULL, capture_output=True).stdout)


def letters(text):
    """Where words end, and how a letter is encoded, differ between readers and change no meaning."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).replace("\xad", "").casefold())


def lost_words(theirs, text):
    # Our notation puts these between letters that a peer has side by side.
    bare = re.sub(r"\]\([^)\s]*\)|\[\^\w+\]|\[(Picture|Comment|Symbol)[^\]]*\]|\[(Hidden text|Field[^:]*|Highlighted \w+|Underlined|In red):", "", text)
    found, runs = collections.Counter(letters(text)), ["".join(letters(it)) for it in (text, bare)]
    wanted = collections.Counter(letters(theirs))
    return [word for word, count in (wanted - found).items() if all(run.count(word) < wanted[word] for run in runs)]


def text_of(result):
    data = result["data"] or {}
    return "\n".join([data.get("text", ""), data.get("rest", ""), *(page["text"] for page in data.get("pages", []))]) or result["text"]


def is_same(theirs, own):
    if isinstance(theirs, (int, float)) and not isinstance(theirs, bool):
        # A postcode keeps the zeros of its format, and so is text.
        number = float(own) if re.fullmatch(r"0\d*", str(own)) else own
        return isinstance(number, (int, float)) and math.isclose(theirs, number, rel_tol=1e-12, abs_tol=1e-300)
    theirs = re.sub(r"_x00\w\w_", "", str(peers.spelled(theirs)))
    return own is not None and "".join(letters(theirs)) == "".join(letters(str(own)))


def lost_cells(theirs, path):
    lost = []
    for name, wanted in theirs:
        cells, text, row = {}, "", 1
        # A result holds only so many rows.
        while row:
            result = ours(path, sheet=name, range=f"{row}:1048576")
            if not result["ok"]:
                lost += [f"sheet {name}"] * bool(wanted)
                wanted = {}
                break
            (sheet,) = result["data"]["sheets"]
            cells, text = cells | sheet["cells"], text + result["text"]
            row = not sheet["complete"] and 1 + max(int(re.sub(r"\D", "", address)) for address in sheet["cells"])
        for address, value in wanted.items():
            if address.endswith("#"):
                lost += [f"comment {name}!{address}"] * bool(lost_words(value, text) and "[Threaded comment]" not in value)
            # A formula without a stored result has none here, where LibreOffice works one out.
            elif str(value).strip() and cells.get(address, "") is not None and not is_same(value, cells.get(address)):
                lost.append(f"{name}!{address}: {value!r} against {cells.get(address)!r}")
    return lost


def differences(path):
    """For each peer that reads it."""
    result = None
    for peer, read in peers.readers(path, copies):
        try:
            theirs = read()
        except Exception:
            continue
        result = result or ours(path)
        if not result["ok"]:
            yield peer, ["refused: " + result["text"]]
        else:
            yield peer, lost_words(theirs, text_of(result)) if isinstance(theirs, str) else lost_cells(theirs, path)


explained = tomllib.loads(Path(__file__).with_name("explained.toml").read_text())["difference"]
paths = sorted(path.resolve() for folder in options.folders for path in folder.rglob("*.*") if re.search(options.only, path.name))
peers.convert(paths, copies)
counts = collections.defaultdict(collections.Counter)
for path in paths:
    verdicts = []
    for peer, lost in differences(path):
        # An explanation covers no more differences than it was written for.
        allowed = sum(count for it in explained if it["peer"] == peer for name, count in it["files"].items() if path.name.endswith(name))
        verdicts.append("same" if not lost else "explained" if len(lost) <= allowed else "UNEXPLAINED")
        if verdicts[-1] == "UNEXPLAINED":
            print(f"{path.name}, beside {peer}: {len(lost)} differ: {'; '.join(lost[:8])[:400]}", flush=True)
    if verdicts:
        counts[peers.ending(path)][max(verdicts, key=["same", "explained", "UNEXPLAINED"].index)] += 1

total = sum(counts.values(), collections.Counter())
for ending, count in [*sorted(counts.items()), ("all", total)]:
    print(f"{ending:5} {count.total():4} files: " + ", ".join(f"{number} {verdict}" for verdict, number in sorted(count.items())))
sys.exit("No file was compared." if not total else bool(total["UNEXPLAINED"]))
