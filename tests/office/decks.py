"""Edits a copy of every deck in the folders through `deskhand call`, and uses each as a template.

Untouched parts must be identical, every reference must lead somewhere, python-pptx and LibreOffice
must open the result, and the edit must be there. It needs python-pptx, soffice and pdftotext.
"""

import argparse
import collections
import json
import os
import posixpath
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pptx
from lxml import etree
from PIL import Image

RELATIONS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
SCHEMAS = {
    "presentationml/2006/main": "pml.xsd",
    "drawingml/2006/main": "dml-main.xsd",
    "drawingml/2006/chart": "dml-chart.xsd",
}
LISTS = {"[Content_Types].xml", "ppt/presentation.xml", "ppt/_rels/presentation.xml.rels"}
POINTS = 14
SLIDES = """## Zebra chart
- One **bold** point
  - With a [link](https://example.org)

```chart column
| Year | Sales |
|---|---|
| 2025 | 1,200 |
| 2026 | 1,450.5 |
```
```notes
Spoken words
```
## Zebra table
| Region | Sum |
|---|---|
| North | 12 |

## Zebra picture
![A square](square.png)

## Zebra list
""" + "".join(f"{n}. A point that has enough words to fill most of a line, up to end{n}x\n" for n in range(1, POINTS + 1))


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def faults(files, schemas):
    """What PowerPoint would offer to repair."""
    found, lower = set(), {name.lower() for name in files}
    types = etree.fromstring(files["[Content_Types].xml"])
    named = [(it.get("PartName") or "." + it.get("Extension")).lower() for it in types]
    found |= {f"{it} has a type but is missing" for it in named if it[0] == "/" and it[1:] not in lower}
    found |= {f"{it} has two types" for it in named if named.count(it) > 1}
    for name, content in files.items():
        if "/" + name.lower() not in named and "." + name.lower().rpartition(".")[2] not in named:
            found.add(f"{name} has no type")
        if not (name.startswith("ppt/") and name.endswith(".xml")):
            continue
        folder, base = posixpath.split(name)
        relations = etree.fromstring(files.get(f"{folder}/_rels/{base}.rels", b"<none/>"))
        for it in relations:
            target = posixpath.normpath(posixpath.join(folder, it.get("Target"))).lstrip("/")
            if it.get("TargetMode") != "External" and target.lower() not in lower:
                found.add(f"{name} refers to the missing {target}")
        root, ids = etree.fromstring(content), {it.get("Id") for it in relations} | {""}
        used = {value for node in root.iter("*") for key, value in node.items() if key.startswith(RELATIONS)}
        found |= {f"{name} has no relation {it}" for it in used - ids}
        shapes = [it.get("id") for it in root.iter("{*}cNvPr")]
        found |= {f"{name} has the id {it} twice" for it in shapes if shapes.count(it) > 1}
        schema = schemas.get((etree.QName(root).namespace or "").split(".org/")[-1])
        if schema is not None and not schema.validate(root):
            found |= {f"{name}: {it.message[:300]}" for it in schema.error_log}
    return found


def texts(deck):
    paragraphs = lambda slide: slide._element.iter("{*}p")
    words = lambda p: "".join("\v" if it.tag.endswith("}br") else it.text or "" for it in p.iter("{*}t", "{*}br"))
    return ["\n".join(map(words, paragraphs(it))) for it in deck.slides]


def check_new(deck, start):
    chart, table, picture = list(deck.slides)[start : start + 3]
    graph = next(it.chart for it in chart.shapes if getattr(it, "has_chart", False))
    assert list(graph.plots[0].series[0].values) == [1200, 1450.5], "the chart's values"
    assert graph.part.chart_workbook.xlsx_part is not None, "the chart's workbook"
    assert chart.notes_slide.notes_text_frame.text == "Spoken words", "the notes"
    assert table.shapes.title.text == "Zebra table", "the title"
    image = next(it for it in picture.shapes if it._element.tag.endswith("}pic"))
    assert abs(image.width / image.height - 1.5) < 0.01, "the picture's proportions"


def jobs(name, old):
    """Each with its tool, arguments, a test of the deck that results, and of which old parts may change."""
    edit = lambda *edits: ("doc_edit", {"path": name, "edits": list(edits)})
    words = [word for text in old for word in re.findall(r"[^\W\d_]{5,}", text)]
    if words:
        word = words[len(words) // 2]

        def replaced(deck):
            wanted = [it.replace(word, "Zebra & <Co>") for it in old]
            assert texts(deck) == wanted, "the replaced text"

        change = {"old_string": word, "new_string": "Zebra & <Co>", "replace_all": True}
        yield "replace", *edit(change), replaced, lambda _, xml: word in re.sub("<[^>]*>", "", xml)

    after = min(1, len(old))

    def added(deck):
        new = texts(deck)
        assert new[:after] + new[len(new) - len(old) + after :] == old, "the old slides"
        check_new(deck, after)

    yield "add", *edit({"action": "add_slide", "text": SLIDES, "after": after}), added, lambda part, _: part in LISTS
    if len(old) > 1:

        def moved(deck):
            assert texts(deck) == old[-1:] + old[:-1], "the order"

        def deleted(deck):
            assert texts(deck) == old[1:], "the slides that are left"

        yield "move", *edit({"action": "move_slide", "slide": len(old), "after": 0}), moved, lambda part, _: part in LISTS
        links = lambda part, xml: part in LISTS or "viewProps" in part or "hlinksldjump" in xml or '/slide"' in xml
        yield "delete", *edit({"action": "delete_slide", "slide": 1}), deleted, links

    def written(deck):
        assert all("Zebra" in it for it in texts(deck)), "a slide of the template"
        check_new(deck, 1)

    arguments = {"template": name, "markdown": "# Zebra\nA subtitle\n" + SLIDES}
    yield "template", "doc_write", arguments, written, lambda part, _: not re.search("slideMaster|slideLayout|theme", part)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deskhand", required=True, type=Path)
    parser.add_argument("--schemas", type=Path, help="a folder with the standard's transitional XSD files")
    parser.add_argument("--keep", type=Path, help="an empty folder to leave the results in")
    parser.add_argument("folders", nargs="+", type=Path)
    args = parser.parse_args()
    load = lambda name: etree.XMLSchema(etree.parse(args.schemas / name))
    schemas = {key: load(name) for key, name in SCHEMAS.items() if args.schemas}
    with tempfile.TemporaryDirectory() as scratch:
        work = (args.keep or Path(scratch) / "work").resolve()
        work.mkdir(exist_ok=True)
        Image.new("RGB", (600, 400), "teal").save(work / "square.png")
        counts, made = collections.Counter(), []

        def note(outcome, name, why=""):
            counts[outcome] += 1
            print(f"{outcome}: {name}: {why}", flush=True)

        for source in sorted(it for folder in args.folders for it in folder.rglob("*.pptx")):
            name = re.sub(r"[^\w.-]", "_", source.name)
            shutil.copyfile(source, work / name)
            try:
                old, before = texts(pptx.Presentation(source)), parts(source)
                known = faults(before, schemas)
            except Exception as error:
                note("unreadable for python-pptx", name, error)
                continue
            counts["decks"] += 1
            for job, tool, arguments, check, may_change in jobs(name, old):
                result = f"{job}-{name}"
                arguments["path" if tool == "doc_write" else "destination"] = result
                command = [args.deskhand.resolve(), "call", tool, json.dumps(arguments), "--allow", f"write({work})"]
                env = {**os.environ, "DESKHAND_HOME": f"{scratch}/home"}
                run = subprocess.run(command, cwd=work, env=env, capture_output=True, text=True)
                if run.returncode:
                    note("refused", result, (run.stdout + run.stderr).strip())
                    continue
                try:
                    now = parts(work / result)
                    for part, content in before.items():
                        if part in now and now[part] != content:
                            assert may_change(part, content.decode(errors="replace")), f"{part} changed"
                        assert part in now or job in ("delete", "template"), f"{part} is gone"
                    new = faults(now, schemas) - known
                    assert not new, sorted(new)[:3]
                    deck = pptx.Presentation(work / result)
                    check(deck)
                    made.append((result, job, sum(it._element.get("show") not in ("0", "false") for it in deck.slides)))
                except Exception as error:
                    note("WRONG", result, repr(error))
        profile = f"-env:UserInstallation={Path(scratch, 'office').as_uri()}"
        for start in range(0, len(made), 100):
            batch = [it[0] for it in made[start : start + 100]]
            subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", *batch], cwd=work, capture_output=True)
        for result, job, shown in made:
            pdf = (work / result).with_suffix(".pdf")
            text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True).stdout.lower()
            # pdftotext leaves out what lies beyond the page.
            lost = [n for n in range(1, POINTS + 1) if job in ("add", "template") and f"end{n}x" not in text]
            if text.count("\f") != max(shown, 1) or lost:
                note("WRONG", result, f"LibreOffice shows {text.count(chr(12))} of {shown} slides, without the points {lost}")
            else:
                counts["right"] += 1
    print(dict(counts))
    return 1 if counts["WRONG"] or not counts["right"] else 0


if __name__ == "__main__":
    sys.exit(main())
