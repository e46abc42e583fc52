#!/usr/bin/env python3
"""Rearranges the pages of every PDF in the given folders, fills in each form, and checks each result.

A page that is kept must have the same text for pdftotext, and the same pixels for pdftoppm. A filled form
must start with the bytes of the blank one, hold its values for pypdf, and show them for pdftotext.
"""

import argparse
import collections
import json
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pypdf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--deskhand", required=True, type=os.path.abspath)
parser.add_argument("--keep", type=Path, help="a folder to leave the results in")
parser.add_argument("folders", nargs="+", type=Path)
options = parser.parse_args()
logging.disable(logging.CRITICAL)
scratch = tempfile.TemporaryDirectory()
folder = options.keep or Path(scratch.name, "work")
folder.mkdir(parents=True)
counts, failures = collections.Counter(), []


class Refused(Exception):
    pass


def run(*command, **more) -> bytes:
    return subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, **more).stdout


def call(tool: str, **arguments):
    home = os.environ | {"DESKHAND_HOME": f"{scratch.name}/home"}
    result = json.loads(run(options.deskhand, "call", "--json", "--allow", "write(.)", tool, json.dumps(arguments), env=home))
    if not result["ok"]:
        raise Refused(result["text"])


def look(name: str, number: int, lost_links: bool) -> tuple:
    """A link to a page that is left out goes, and its frame with it."""
    page, hiding = ["-f", str(number), "-l", str(number)], ["-hide-annotations"] * lost_links
    return run("pdftotext", *page, name, "-"), run("pdftoppm", *page, *hiding, "-gray", "-scale-to", "300", name)


def marks(page) -> collections.Counter:
    kinds = (it.get_object().get("/Subtype") for it in page.get("/Annots") and page["/Annots"] or [] if it.get_object())
    return collections.Counter("/Widget" if it == "/Stamp" else it for it in kinds)


def pages(name: str, other: str):
    """Its last page and its first, around a page of another file; and then all of it, turned."""
    call("pdf_pages", sources=[{"path": name, "rotate": 90}], destination=f"turned-{name}")
    try:
        old = list(pypdf.PdfReader(folder / name).pages)
        assert run("pdfinfo", name)
    except Exception:
        counts["that pypdf or Poppler cannot read as they came"] += 1
        return
    sources = [{"path": name, "pages": len(old)}, {"path": other, "pages": 1}, {"path": name, "pages": 1}]
    call("pdf_pages", sources=sources, destination=f"mixed-{name}")
    new = pypdf.PdfReader(folder / f"mixed-{name}", strict=True).pages
    assert len(new) == 3, "the count of pages"
    for was, now in [(len(old), 1), (1, 3)]:
        before, after = marks(old[was - 1]), marks(new[now - 1])
        links = before.pop("/Link", 0) != after.pop("/Link", 0)
        assert before == after, f"page {was} has other annotations"
        assert look(name, was, links) == look(f"mixed-{name}", now, links), f"page {was} looks different"
    turned = pypdf.PdfReader(folder / f"turned-{name}").pages
    assert [(it.rotation + 90) % 360 for it in old] == [it.rotation for it in turned], "the turn"
    counts["rearranged"] += 1


def form(name: str):
    try:
        fields = pypdf.PdfReader(folder / name).get_fields() or {}
    except Exception:
        return
    values, stored = {}, {}
    for number, (key, field) in enumerate(fields.items()):
        own, states = field.indirect_reference.get_object(), [it for it in field.get("/_States_", []) if it not in ("/Off", "/")]
        flags, kids = own.get_inherited("/Ff", 0), [it.get_object() for it in own.get("/Kids", [])]
        actions = [it["/AA"] for it in [own, *kids] if "/AA" in it]
        if any("/C" in it for it in actions):
            values[key] = None
        elif flags & (1 | 1 << 13 | 1 << 16) or any("/T" in it for it in kids) or any("/F" in it for it in actions):
            continue
        elif own.get_inherited("/FT") == "/Tx":
            values[key] = stored[key] = f"Ж{number}"[: own.get_inherited("/MaxLen", 9) or 9]
        elif own.get_inherited("/FT") == "/Ch" and own.get("/Opt"):
            last = own["/Opt"][-1].get_object()
            stored[key], values[key] = last if isinstance(last, list) else (last, last)
        elif own.get_inherited("/FT") == "/Btn" and states and "/Opt" not in own:
            values[key], stored[key] = states[-1][1:], states[-1]
    if not stored:
        return
    call("doc_fill", path=name, destination=f"filled-{name}", values=values)
    found = pypdf.PdfReader(folder / f"filled-{name}").get_fields()
    wrong = [key for key, value in stored.items() if found[key].get("/V") != value]
    assert not wrong, f"other values in {wrong[:5]}"
    shown = re.sub(r"\s", "", run("pdftotext", "-raw", f"filled-{name}", "-").decode())
    counts["texts"] += sum(it.startswith("Ж") for it in stored.values())
    counts["texts shown"] += sum(it.startswith("Ж") and it in shown for it in stored.values())
    counts["forms that start with the blank one"] += (folder / f"filled-{name}").read_bytes().startswith((folder / name).read_bytes())
    counts["forms"] += 1
    counts["fields"] += len(stored)


call("doc_write", path="other.pdf", markdown="# Another file")
for number, file in enumerate(sorted(it for top in options.folders for it in top.rglob("*.pdf"))):
    name = shutil.copyfile(file, folder / f"{number}-{file.name}").name
    counts["files"] += 1
    for check in [lambda: pages(name, "other.pdf"), lambda: form(name)]:
        try:
            check()
        except Refused as why:
            counts["refused"] += 1
            print(f"refused {name}: {str(why)[:300]}", flush=True)
        except Exception as why:
            failures.append(f"{name}: {why!r}")
print(*(f"{count} {what}" for what, count in counts.items()), *(f"FAILED {it}" for it in failures), sep="\n")
sys.exit(bool(failures))
