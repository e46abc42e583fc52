#!/usr/bin/env python3
"""Makes the same random insertions and deletions with Deskhand and in LibreOffice, and compares the workbooks."""

import argparse
import random
import shutil
import sys
import tempfile
from pathlib import Path

import calc
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--deskhand", required=True)
parser.add_argument("--rounds", type=int, default=100)
options = parser.parse_args()
SHEETS, SIZE = ["Data", "Other one"], 8


def workbook(path: Path, draw: random.Random):
    """Numbers at the top left of each sheet, and formulas on them further out."""

    def reference(is_range: bool, sheet: str | None = None) -> str:
        rows, columns = (sorted(draw.sample(range(SIZE), 2)) for _ in range(2))
        corners = [xl_rowcol_to_cell(*it, sheet is not None or draw.random() < 0.3, sheet is not None or draw.random() < 0.3) for it in zip(rows, columns)]
        sheet = sheet or draw.choice([None, None, *SHEETS])
        return (f"'{sheet}'!" if sheet else "") + ":".join(corners[: 1 + is_range])

    with xlsxwriter.Workbook(path) as book:
        for name in SHEETS:
            sheet = book.add_worksheet(name)
            for row in range(SIZE):
                sheet.write_row(row, 0, [draw.randint(1, 99) for _ in range(SIZE)])
                kinds = [f"=SUM({reference(True)})", f"={reference(False)}*2+{reference(False)}", f"=ROWS({reference(True)})+ROW()", f"=MAX(Named)-COUNT({reference(True)})"]
                sheet.write(row + SIZE + 2, draw.randrange(SIZE), draw.choice(kinds))
                sheet.write(row, SIZE + 1, draw.choice(kinds))
            sheet.merge_range(SIZE, 1, SIZE + 1, 4, "merged")
            sheet.write_comment(draw.randrange(SIZE), draw.randrange(SIZE), "note")
            sheet.set_column(3, 4, 20)
        book.define_name("Named", "=" + reference(True, "Data"))


def state(book) -> dict:
    found = {}
    for sheet in book.Sheets:
        cells = sheet.getCellRangeByPosition(0, 0, 4 * SIZE, 4 * SIZE)
        for row, (formulas, values) in enumerate(zip(cells.getFormulaArray(), cells.getDataArray())):
            for column, (formula, value) in enumerate(zip(formulas, values)):
                # The two spell a lost reference in their own ways, and LibreOffice counts it as 0 only once it is saved.
                if formula:
                    found[sheet.Name, xl_rowcol_to_cell(row, column)] = ("#REF!", None) if "#REF!" in formula.upper() else (formula, value)
        found[sheet.Name, "notes"] = sorted((it.Position.Row, it.Position.Column) for it in sheet.Annotations)
    named = book.NamedRanges.getByName("Named").Content
    return found | {"Named": "#REF!" if "#REF!" in named.upper() else named}


failures = 0
with calc.office() as opened, tempfile.TemporaryDirectory() as top:
    (folder := Path(top, "work")).mkdir()
    for seed in range(options.rounds):
        draw, edits = random.Random(seed), []
        workbook(folder / "theirs.xlsx", draw)
        shutil.copy(folder / "theirs.xlsx", folder / "ours.xlsx")
        with opened(folder / "theirs.xlsx") as book:
            for _ in range(draw.randint(1, 4)):
                name, verb, axis = draw.choice(SHEETS), draw.choice(["insert", "delete"]), draw.choice(["rows", "columns"])
                at, count = draw.randrange(2 * SIZE if axis == "rows" else SIZE + 2), draw.randint(1, 3)
                # LibreOffice brings a lost reference back when cells are inserted in its place.
                verb = "delete" if any(it["sheet"] == name and it["action"] == f"delete_{axis}" for it in edits) else verb
                getattr(getattr(book.Sheets.getByName(name), axis.title()), "insertByIndex" if verb == "insert" else "removeByIndex")(at, count)
                edits.append({"action": f"{verb}_{axis}", "sheet": name, "at": at + 1 if axis == "rows" else xl_col_to_name(at), "count": count})
            book.calculateAll()
            expected = state(book)
        result = calc.call(options.deskhand, folder, "sheet_edit", {"path": "ours.xlsx", "edits": edits})
        assert result["ok"], result["text"]
        with opened(folder / "ours.xlsx") as book:
            book.calculateAll()
            found = state(book)
        differences = [(key, found.get(key), expected.get(key)) for key in found | expected if found.get(key) != expected.get(key)]
        for cell in result["data"]["cells"]:
            value, theirs = cell["value"], expected.get((cell["sheet"], cell["cell"]), [0, "missing"])[1]
            is_lost = value in ("#REF!", None) and theirs is None
            differences += [(cell, theirs)] * (not calc.is_same(value, theirs) and not is_lost)
        if differences:
            failures += 1
            print(f"Seed {seed}, {edits}: {differences[:3]}", flush=True)
print(f"{options.rounds - failures} of {options.rounds} workbooks are the same.")
sys.exit(bool(failures))
