#!/usr/bin/env python3
"""Edits a copy of every Word file in the folders, plainly and with tracked changes, fills in its fields, and checks the results.

The edits quote what doc_read shows, as a model would. Needs python-docx and LibreOffice.
"""

import argparse
import collections
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import docx
from lxml import etree

STORY = re.compile(r"word/(document|header|footer|footnotes|endnotes)\d*\.xml")
# What an edit may have to add to, or to keep in step with the text.
BESIDE = re.compile(
    r"word/(comments|styles|numbering|settings)\d*\.xml|word/_rels/(document|settings)\d*\.xml\.rels|\[Content_Types\]\.xml"
    r"|docProps/(core|app)\d*\.xml|customXml/item\d+\.xml"
)
REVISIONS = {"ins", "del", "moveFrom", "moveTo", "rPrChange", "pPrChange"}


def name(node):
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def rejected(node):
    """The text with every tracked change rejected."""
    kind = name(node)
    if kind in ("ins", "moveTo", "pPr") or (kind == "tr" and node.find("{*}trPr/{*}ins") is not None):
        return ""
    if kind in ("t", "delText"):
        return node.text or ""
    is_new = any(node.find(f"{{*}}pPr/{{*}}rPr/{{*}}{tag}") is not None for tag in ("ins", "moveTo"))
    return "".join(map(rejected, node)) + ("\n" if kind == "p" and not is_new else "")


def flaws(root):
    """What Word would take for damage, and how often."""
    found, ids = collections.Counter(), collections.Counter()
    for node in root.iter(*(f"{{*}}{it}" for it in [*REVISIONS, "tc", "p", "r", "tbl", "t"])):
        kind, inner = name(node), [name(it) for it in node]
        if kind in REVISIONS:
            ids[node.get(node.tag.removesuffix(kind) + "id")] += 1
        found["a cell without a last paragraph"] += kind == "tc" and not {"p", "sdt"} & set(inner)
        found["properties that are not first"] += kind in ("p", "r") and kind + "Pr" in inner[1:]
        found["a table without rows"] += kind == "tbl" and node.find(".//{*}tr") is None
        found["text in a deletion"] += kind == "t" and name(node.getparent().getparent()) == "del"
    kinds = collections.Counter(map(name, root.iter()))
    marks = collections.Counter(value for it in root.iter("{*}fldChar") for value in it.attrib.values())
    found["a repeated id"] = sum(ids.values()) - len(ids)
    found["half a field"] = abs(marks["begin"] - marks["end"])
    found["half a bookmark"] = abs(kinds["bookmarkStart"] - kinds["bookmarkEnd"])
    found["half a comment"] = abs(kinds["commentRangeStart"] - kinds["commentRangeEnd"])
    return found


def edits(text, chance):
    """Each kind of edit that the text has a place for, with what must then be read, and what not."""
    lines = [it for it in text.split("\n")[1:] if it.strip() and not it.startswith("[It has tracked")]
    once = [it for it in lines if text.count(it.strip()) == 1 and len(it) > 15]
    prose = [it for it in once if not it.startswith("|")]
    rows = [it for it in once if it.startswith("| ") and "---" not in it and "(as above)" not in it]

    def changed(line):
        bare = re.sub(r"\[[^\]]*\](\([^)]*\))?|<br>", lambda it: "\0" * len(it[0]), line)
        words = list(re.finditer(r"(?<=\S )[^\W\d_]{4,}(?![\w@/]|\.\w|://)", bare))
        word = words and chance.choice(words)
        return word and line[: word.start()] + "Zebra crossing" + line[word.end() :]

    for kind, pool in (("replace", prose), ("replace", prose), ("replace in a row", rows)):
        line = pool and chance.choice(pool)
        if line and (new := changed(line)):
            yield kind, {"old_string": line, "new_string": new}, new, None
    pairs = [
        found[0]
        for one, other in zip(lines, lines[1:])
        if one in prose and other in prose and not other.startswith("[")
        and (found := re.search(re.escape(one) + "\n+" + re.escape(other), text))
    ]
    if pairs and (new := changed(old := chance.choice(pairs))):
        yield "replace in two", {"old_string": old, "new_string": new}, new, None
    body = [it for it in prose if not it.startswith("[")]
    if body:
        yield "insert", {"action": "insert_paragraph", "at": chance.choice(body), "text": "Zebra crossing"}, "Zebra", None
        yield "comment", {"action": "add_comment", "at": chance.choice(body), "text": "Zebra"}, "Deskhand: Zebra]", None
        line = chance.choice(body)
        yield "delete", {"action": "delete_paragraph", "at": line}, "", line
    yield "append", {"action": "insert_paragraph", "text": "# Zebra\n- crossing"}, "Zebra", None
    if rows:
        row = chance.choice(rows)
        cells = [""] * (len(re.split(r"(?<!\\)\|", row)) - 2)
        cells[max(at for at, it in enumerate(re.split(r"(?<!\\)\|", row)[1:-1]) if it.strip())] = "Zebra"
        yield "insert a row", {"action": "insert_row", "at": row, "cells": cells}, "Zebra", None
        yield "set a cell", {"action": "set_cell", "at": row, "column": cells.index("Zebra") + 1, "text": "Zebra"}, "Zebra", None
        yield "delete a row", {"action": "delete_row", "at": row}, "", row


def values(listing):
    """A value for each field that doc_fill lists."""
    found = {}
    for field, about in re.findall(r'^"(.+?)"((?: \(.*\))?)$', listing, re.M):
        choices = re.search(r"one of (.*?)(?: \| |, beside “|\)$)", about)
        found[field] = True if "true or false" in about else choices[1] if choices else "Zebra"
    return found


def opens(path):
    try:
        return bool(docx.Document(path))
    except Exception:
        return False


def faults(original, result, is_tracked):
    old, new = zipfile.ZipFile(original), zipfile.ZipFile(result)
    for part in old.namelist():
        if old.read(part) == new.read(part) or BESIDE.fullmatch(part):
            continue
        if not STORY.fullmatch(part):
            yield f"{part} changed"
            continue
        before, after = (etree.fromstring(it.read(part)) for it in (old, new))
        yield from flaws(after) - flaws(before)
        if is_tracked and rejected(before) != rejected(after):
            yield f"rejecting the changes does not restore {part}"
    if opens(original) and not opens(result):
        yield "python-docx does not open it"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deskhand", required=True, type=Path)
    parser.add_argument("--seed", default="19")
    parser.add_argument("--keep", type=Path, help="a new folder for the results")
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()
    scratch = tempfile.TemporaryDirectory()
    folder = arguments.keep or Path(scratch.name, "files")
    folder.mkdir()

    def call(tool, **given):
        command = [arguments.deskhand.resolve(), "call", tool, json.dumps(given), "--json", "--allow", f"write({folder})"]
        home = {**os.environ, "DESKHAND_HOME": f"{scratch.name}/home"}
        done = subprocess.run(command, cwd=folder, env=home, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        return done.returncode == 0, json.loads(done.stdout)["text"] if done.stdout else done.stderr

    counts, failed, samples = collections.Counter(), [], {}
    files = sorted(it for top in arguments.folders for it in top.rglob("*") if it.suffix in (".docx", ".docm"))
    for number, file in enumerate(files):
        original = shutil.copyfile(file, folder / f"{number}{file.suffix}")
        is_read, text = call("doc_read", path=original.name)
        counts["files"] += is_read
        chance, made = random.Random(arguments.seed + file.name), []
        for step, (kind, edit, there, gone) in enumerate(edits(text, chance) if is_read else []):
            is_tracked, result = chance.random() < 0.5, folder / f"{number}-{step}{file.suffix}"
            is_done, said = call("doc_edit", path=original.name, edits=[edit], track_changes=is_tracked, destination=result.name)
            counts["edits" if is_done else "refused"] += 1
            if not is_done:
                print(f"refused: {file.name}, {kind}: {said[:400]!r}")
                continue
            now, found = call("doc_read", path=result.name)[1], list(faults(original, result, is_tracked))
            if there not in now or (gone and gone in now):
                found.append("the edit is not there")
            failed += [f"{file.name}, {kind} ({result.name}): {it}: {json.dumps(edit)[:300]}" for it in found]
            made += [result] * ("Zebra" in there and kind != "comment")
        result = folder / f"{number}-filled{file.suffix}"
        if given := values(call("doc_fill", path=original.name)[1]):
            is_done, said = call("doc_fill", path=original.name, destination=result.name, values=given)
            counts["filled in" if is_done else "refused"] += 1
            found = list(faults(original, result, False)) if is_done else []
            if not is_done:
                print(f"refused: {file.name}, fill: {said[:400]!r}")
            elif "Zebra" in given.values():
                found += ["the values are not there"] * ("Zebra" not in call("doc_read", path=result.name)[1])
                samples[result] = original
            failed += [f"{file.name}, fill ({result.name}): {it}" for it in found]
        if made:
            samples[chance.choice(made)] = original

    def converted(paths):
        profile = f"-env:UserInstallation=file://{scratch.name}/office"
        command = ["soffice", profile, "--headless", "--convert-to", "fodt", "--outdir", f"{scratch.name}/out", *paths]
        subprocess.run(command, capture_output=True) if paths else None
        outputs = {it: Path(scratch.name, "out", it.stem + ".fodt") for it in paths}
        return {it: out.read_text() for it, out in outputs.items() if out.exists()}

    opened = converted(list(samples))
    counts["opened in LibreOffice"] = len(opened)
    sound = converted([original for result, original in samples.items() if result not in opened])
    failed += [f"{it.name}: LibreOffice does not open it" for it, original in samples.items() if original in sound]
    failed += [f"{it.name}: LibreOffice lacks the edit" for it, text in opened.items() if "Zebra" not in re.sub("<[^>]*>", "", text)]
    print(*(f"FAILED: {it}" for it in failed), sep="\n")
    print(", ".join(f"{count} {what}" for what, count in counts.items()) + f", {len(failed)} failed")
    return bool(failed) or not counts["edits"]


if __name__ == "__main__":
    sys.exit(main())
