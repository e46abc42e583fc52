#!/usr/bin/env python3
"""Edits a copy of every workbook in the given folders, in three ways, and checks each result.

The parts that the edit has no business with must be the same, byte for byte. openpyxl and LibreOffice must
open the result. Each result of a formula must be LibreOffice's, wherever the file as it came agrees with it.
"""

import argparse
import collections
import re
import shutil
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import calc
import openpyxl
from openpyxl.formula import Tokenizer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--deskhand", required=True)
parser.add_argument("--only", default="", help="a pattern for the files' names")
parser.add_argument("folders", nargs="+", type=Path)
options = parser.parse_args()
warnings.simplefilter("ignore")

# What holds cells, or values of cells.
VALUES = r"xl/worksheets/[^/]*\.xml|xl/charts/chart[^/]*\.xml|xl/workbook\.xml|xl/pivotCache/pivotCacheDefinition[^/]*\.xml"
PLACES = VALUES + r"|xl/(tables|drawings|pivotTables|threadedComments|ctrlProps)/[^/]*|xl/comments.*\.[xv]ml|xl/calcChain\.xml|\[Content_Types\]\.xml|xl/_rels/workbook\.xml\.rels"


def edits(path: Path) -> list:
    """About a number that a formula uses, if there is one."""
    book = openpyxl.load_workbook(path)
    numbers = [cell for sheet in book.worksheets for cell in sheet._cells.values() if cell.data_type == "n" and cell.value is not None]
    formulas = [cell for sheet in book.worksheets for cell in sheet._cells.values() if cell.data_type == "f" and isinstance(cell.value, str)]
    used = {(cell.parent.title, part) for cell in formulas[:500] for token in Tokenizer(cell.value).items for part in token.value.replace("$", "").split(":")}
    cell = next((it for it in numbers if (it.parent.title, it.coordinate) in used), numbers[0] if numbers else book.worksheets[0]["A40"])
    sheet, value = cell.parent.title, (cell.value or 0) + 3
    return [
        (VALUES, [{"action": "set", "sheet": sheet, "cell": cell.coordinate, "value": value}], (sheet, cell.coordinate, value)),
        (PLACES, [{"action": "insert_rows", "sheet": sheet, "at": cell.row, "count": 2}, {"action": "insert_columns", "sheet": sheet, "at": cell.column_letter}], (sheet, cell.offset(2, 1).coordinate, cell.value)),
        (PLACES, [{"action": "delete_rows", "sheet": sheet, "at": cell.row + 1}], (sheet, cell.coordinate, cell.value)),
    ]


def disagreements(path: Path, opened) -> tuple[list, int]:
    """The formulas whose stored result is not what LibreOffice calculates, and how many were compared."""
    # LibreOffice refreshes a pivot table as it opens the file.
    stored, book = calc.stored_values(path), openpyxl.load_workbook(path)
    cells = [(sheet.title, cell.coordinate) for sheet in book.worksheets for cell in sheet._cells.values() if cell.data_type == "f" and "GETPIVOTDATA" not in str(cell.value)]
    cells = [it for it in cells if it in stored][:3000]
    with opened(path) as theirs:
        theirs.calculateAll()
        values = {it: calc.their_value(theirs.Sheets.getByName(it[0]).getCellRangeByName(it[1])) for it in cells}
    return [f"{it[0]}!{it[1]}: {stored[it]!r} against {values[it]!r}" for it in cells if not calc.is_same(stored[it], values[it])], len(cells)


def faults(old: Path, new: Path, may_change: str, expected: tuple, known: int, opened) -> list:
    with zipfile.ZipFile(old) as before, zipfile.ZipFile(new) as after:
        parts = [{name: archive.read(name) for name in archive.namelist()} for archive in (before, after)]
    found = [f"{name} changed" for name in parts[0] | parts[1] if parts[0].get(name) != parts[1].get(name) and not re.fullmatch(may_change, name)]
    sheet, address, value = expected
    found += [f"{address} does not hold {value}"] * (not calc.is_same(calc.stored_values(new).get((sheet, address)), value if value is None else float(value)))
    differing, count = disagreements(new, opened)
    counts["results compared"] += count
    return found + (differing if len(differing) > known else [])


counts = collections.Counter()
paths = sorted(it for folder in options.folders for it in folder.rglob("*.xls[xm]") if re.search(options.only, it.name))
with calc.office() as opened, tempfile.TemporaryDirectory() as top:
    (folder := Path(top, "work")).mkdir()
    for path in paths:
        try:
            all_edits, known = edits(path), len(disagreements(path, opened)[0])
        except Exception:
            counts["files that a peer does not open"] += 1
            continue
        counts["files"] += 1
        for may_change, edit, expected in all_edits:
            copy = Path(shutil.copyfile(path, folder / f"book{path.suffix}"))
            result = calc.call(options.deskhand, folder, "sheet_edit", {"path": copy.name, "edits": edit})
            if not result["ok"]:
                verdict, said = "refused" if re.search("was not changed|signed|test version", result["text"]) else "FAULTY", [result["text"]]
            else:
                try:
                    # A table's new rows get its formulas, also those that LibreOffice cannot calculate.
                    added = sum(bool(it["formula"]) for it in result["data"]["cells"]) if known else 0
                    said = faults(path, copy, may_change, expected, known + added, opened)
                except Exception as error:
                    said = [f"it does not open: {error!r}"]
                verdict = "FAULTY" if said else "right"
                counts["results left to calculate"] += len(result["data"]["not_calculated"])
            counts[f"edits {verdict}"] += 1
            if said:
                print(f"{path.name}, {edit[0]['action']}, {verdict}: {'; '.join(said[:4])[:400]}", flush=True)
print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
sys.exit("No file was edited." if not counts["edits right"] else bool(counts["edits FAULTY"]))
