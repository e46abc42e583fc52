#!/usr/bin/env python3
"""Adds and deletes entries in workbooks of many layouts, each down the sheet and across it.

A layout can be written out for any entries, so the right result is the same layout with the entries as they are
after the edit. Each cell must have the value that LibreOffice calculates there, and a formula where that has one.
An edit may be refused, and none may be wrong.
"""

import argparse
import collections
import datetime
import re
import shutil
import sys
import tempfile
from pathlib import Path

import calc
import openpyxl
import xlsxwriter
from com.sun.star.beans import PropertyValue
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_rowcol_to_cell

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--deskhand", required=True)
parser.add_argument("--only", default="", help="a pattern for the layouts' names")
parser.add_argument("--refusals", action="store_true", help="print their reasons")
options = parser.parse_args()

# `head`, a `line` for each entry (or `first` for the first), `foot`, and the sheet Summary. "/" at a row's end starts the next.
# In a line, M is a month, N a name, D a date and # an amount. {r} is the row, {p} and {n} those beside it, {f} and {l} the first
# and last line, and {t}, {u} and {v} the rows after that. {all} adds up column B cell by cell.
LAYOUTS = {
    "budget": dict(head="Budget / Month;Spent;Share;So far", line="M;#;=B{r}/$B${t};=SUM($B${f}:B{r})", foot="Total;=SUM(B{f}:B{l})", summary="Most;=MAX(Data!B{f}:B{l}) / Sum;=Data!B{t}"),
    "budget without dollars": dict(head="Month;Spent;Share;So far", line="M;#;=B{r}/B{t};=SUM(B{f}:B{r})", foot="Total;=SUM(B{f}:B{l})"),
    "shares without a total": dict(head="Month;Spent;Share;Rank", line="M;#;=B{r}/SUM(B{f}:B{l});=RANK(B{r},$B${f}:$B${l})"),
    "income and costs": dict(head="Month;Pay;Rent;Food;Costs;Left", line="M;#;#;#;=SUM(C{r}:D{r});=B{r}-E{r}", foot="Year;=SUM(B{f}:B{l});=SUM(C{f}:C{l});=SUM(D{f}:D{l});=SUM(E{f}:E{l});=B{t}-E{t} / Average;=AVERAGE(B{f}:B{l})"),
    "sections": dict(head="Month;Pay;;Rent;Food;;Net", line="M;#;;#;#;;=B{r}-D{r}-E{r}", foot="Year;=SUM(B{f}:B{l});;=SUM(D{f}:D{l});=SUM(E{f}:E{l});;=SUM(G{f}:G{l})", axes=["columns"]),
    "balance under the sections": dict(head="Month;Pay;Rent;Net;;Saved", first="M;#;#;=B{r}-C{r};;=D{r}", line="M;#;#;=B{r}-C{r};;=F{p}+D{r}", foot="Year;=SUM(B{f}:B{l});=SUM(C{f}:C{l});=SUM(D{f}:D{l})", axes=["columns"]),
    "cash flow": dict(head="Month;Opening;In;Out;Closing", first="M;1000;#;#;=B{r}+C{r}-D{r}", line="M;=E{p};#;#;=B{r}+C{r}-D{r}", summary="In the bank;=Data!E{l} / Received;=SUM(Data!C{f}:C{l})"),
    "cash flow from a cell": dict(head="Start;500 /  / Month;Opening;In;Out;Closing", first="M;=$B$1;#;#;=B{r}+C{r}-D{r}", line="M;=E{p};#;#;=B{r}+C{r}-D{r}", foot="Total;;=SUM(C{f}:C{l});=SUM(D{f}:D{l});=E{l}"),
    "cash book": dict(head="Date;Payee;In;Out;Balance / ;Brought forward;;;250", line="D;N;#;#;=E{p}+C{r}-D{r}", foot=" / ;Totals;=SUM(C{f}:C{l});=SUM(D{f}:D{l}) / ;Carried forward;;;=E{l}", axes=["rows"]),
    "cash book from nothing": dict(head="Date;In;Out;Balance", first="D;#;#;=B{r}-C{r}", line="D;#;#;=D{p}+B{r}-C{r}", summary="Balance;=Data!D{l} / Entries;=COUNT(Data!A{f}:A{l})"),
    "loan": dict(head="Rate;0.01 /  / Month;Owed;Interest;Paid;Left", first="M;9000;=B{r}*$B$1;#;=B{r}+C{r}-D{r}", line="M;=E{p};=B{r}*$B$1;#;=B{r}+C{r}-D{r}", foot="Total;;=SUM(C{f}:C{l});=SUM(D{f}:D{l})"),
    "stock": dict(head="Date;Received;Issued;In stock;Order", line='D;#;#;=SUM(B${f}:B{r})-SUM(C${f}:C{r});=IF(D{r}<50,"yes","no")', summary="Stock now;=Data!D{l}"),
    "meter": dict(head="Date;Reading;Used;Cost", first="D;#;;=C{r}*0.3", line="D;#;=B{r}-B{p};=C{r}*0.3", summary="Highest;=MAX(Data!B{f}:B{l})"),
    "invoice": dict(head="INVOICE /  / Bill to:;;Number;1042 / Acme Ltd;;Terms;30 / 1 High St;;Order;77 / Leeds / LS1 4AB /  / Item;Qty;Price;Amount", line="N;#;#;=B{r}*C{r}", foot=";;Subtotal;=SUM(D{f}:D{l}) / ;;VAT;=D{t}*0.2 / ;;Total;=D{t}+D{u} /  / Bank;Lloyds / Account;12345678", axes=["rows"]),
    "invoice with an address": dict(head="Bill to:;Acme Ltd / Street;1 High St / Town;Leeds / Code;LS1 / Phone;none /  / Item;Qty;Price;Amount", line="N;#;#;=ROUND(B{r}*C{r},2)", foot=" / ;;Total;=SUM(D{f}:D{l})", axes=["rows"]),
    "numbered quote": dict(head="No;Item;Qty;Price;Amount", first="1;N;#;#;=C{r}*D{r}", line="=A{p}+1;N;#;#;=C{r}*D{r}", foot=";Total;;;=SUMPRODUCT(C{f}:C{l},D{f}:D{l})", axes=["rows"]),
    "timesheet": dict(head="Rate;22 /  / Date;Start;End;Hours;Overtime;Pay", line="D;#;#;=C{r}-B{r};=MAX(0,D{r}-8);=D{r}*B1", foot="Total;;;=SUM(D{f}:D{l});=SUM(E{f}:E{l});=SUM(F{f}:F{l})"),
    "first group": dict(head="Item;Cost / Office", line="N;#", foot="Subtotal;=SUBTOTAL(9,B{f}:B{l}) / Travel / Bus;7 / Taxi;9 / Subtotal;=SUBTOTAL(9,B{v}:B{w}) / Total;=SUBTOTAL(9,B{f}:B{x})", cell=True, axes=["rows"]),
    "last group": dict(head="Item;Cost / Bus;7 / Taxi;9 / Travel;=SUM(B2:B3) /  / Office", line="N;#", foot="Office;=SUM(B{f}:B{l}) /  / Total;=B4+B{t}", cell=True, axes=["rows"]),
    "total on top": dict(head="Total;=SUM(B{f}:B{l}) /  / Name;Gift", line="N;#", axes=["rows"]),
    "total by cells": dict(head="Name;Cost", line="N;#", foot="Total;={all}"),
    "total by cells elsewhere": dict(head="Month;Cost", line="M;#", summary="Spent;={all:Data!}"),
    "latest month": dict(head="Month;Sales", line="M;#", summary="Latest;=Data!B{l} / Year;=SUM(Data!B{f}:B{l})"),
    "last two months": dict(head="Month;Sales", line="M;#", summary="Recent;=AVERAGE(Data!B{k}:B{l})", shrinks=True),
    "lookups": dict(head="Name;Units;Price", line="N;#;#", summary='Large;=SUMIF(Data!B{f}:B{l},">50",Data!C{f}:C{l}) / Top;=INDEX(Data!A{f}:A{l},MATCH(MAX(Data!B{f}:B{l}),Data!B{f}:B{l},0)) / Cells;=COUNT(Data!B{f}:C{l})', axes=["rows"]),
    "named range": dict(head="Name;Cost", line="N;#", summary="Sum;=SUM(Costs)", name="Data!$B${f}:$B${l}", axes=["rows"]),
    "whole columns": dict(head="Name;Cost;Tax", line="N;#;=B{r}*Summary!$B$1", summary="Rate;0.2 / Sum;=SUM(Data!C:C)", axes=["rows"]),
    "guest list": dict(head="Name;Host", line="N;N", summary="Guests;=COUNTA(Data!A{f}:A{l})", axes=["rows"]),
    "months by EDATE": dict(head="Month;Sales;Tax", first="D;#;=B{r}*0.2", line="=EDATE(A{p},1);#;=B{r}*0.2", foot="Total;=SUM(B{f}:B{l});=SUM(C{f}:C{l})", dates=True),
    "growth": dict(head="Month;Sales;Growth", first="M;#", line="M;#;=B{r}/B{p}-1", foot="Total;=SUM(B{f}:B{l})"),
    "moving average": dict(head="Month;Sales;Smoothed", first="M;#", line="M;#;=AVERAGE(B{p}:B{r})", foot="Total;=SUM(B{f}:B{l})"),
    "budget left": dict(head="Budget;900 /  / Item;Spent;Left", line="N;#;=$B$1-SUM(B${f}:B{r})", foot=" / Spent;=ROUND(SUM(B{f}:B{l}),2) / Left;=B1-B{u}", axes=["rows"]),
    "balance unless empty": dict(head="Date;In;Out;Balance / ;;;80", line='D;#;#;=IF(A{r}="","",D{p}+B{r}-C{r})', summary="Lowest;=MIN(Data!D{f}:D{l}) / Now;=Data!D{l}", axes=["rows"]),
    "newest first": dict(head="Name;Paid;So far", line="N;#;=B{r}+C{n}", summary="All;=Data!C{f}", axes=["rows"]),
    "first against last": dict(head="Month;Weight", line="M;#", summary="Change;=Data!B{l}-Data!B{f}"),
    "numbered by row": dict(head="No;Name;Fee;Seen", line="=ROW()-1;N;#;=COUNTIF($B${f}:B{r},B{r})", foot=";Members;=COUNT(C{f}:C{l}) / ;Fees;=SUM(C{f}:C{l}) / ;Each;=C{u}/C{t}", axes=["rows"]),
    "marks": dict(head="Pupil;Maths;French;Mean;Above", line="N;#;#;=AVERAGE(B{r}:C{r});=D{r}-$D${u}", foot=" / Class;=AVERAGE(B{f}:B{l});=AVERAGE(C{f}:C{l});=AVERAGE(D{f}:D{l}) / Best;=MAX(B{f}:B{l});=MAX(C{f}:C{l})"),
    "conditional total": dict(head="Name;Units;Price", line="N;#;#", foot='Large;=COUNTIF(B{f}:B{l},">40");=SUMIF(B{f}:B{l},">40",C{f}:C{l}) / Spread;=STDEV(B{f}:B{l})', axes=["rows"]),
    "count under the list": dict(head="Name;Score", line="N;#", foot='Passed;=COUNTIF(B{f}:B{l},">40")'),
    "count of another column": dict(head="Name;Seat;Score", line="N;#;#", foot='Passed;=COUNTIF(C{f}:C{l},">40")', axes=["rows"]),
    "next free number": dict(head="No;Name;Fee", line="=MAX(A$1:A{p})+1;N;#", summary="Fees;=SUM(Data!C{f}:C{l})", axes=["rows"]),
    "total with carriage": dict(head="Item;Qty;Price;Amount", line="N;#;#;=B{r}*C{r}", foot="Goods;;;=SUM(D{f}:D{l}) / Carriage;;;12 / Due;;;=SUM(D{t}:D{u})", axes=["rows"]),
    "rates on another sheet": dict(head="Name;Km;Claim", line="N;#;=B{r}*VLOOKUP(B{r},Summary!$A$1:$B$2,2)", foot="Total;;=SUM(C{f}:C{l})", summary="0;0.4 / 50;0.3", axes=["rows"]),
    "two balances": dict(head="Month;Bought;Sold;Units;Paid;Cash", first="M;#;#;=B{r}-C{r};#;=500-E{r}", line="M;#;#;=D{p}+B{r}-C{r};#;=F{p}-E{r}", foot="End;=SUM(B{f}:B{l});=SUM(C{f}:C{l});=D{l};=SUM(E{f}:E{l});=F{l}"),
    "table": dict(head="Item;Qty;Price;Amount", line="N;#;#;=T[[#This Row],[Qty]]*T[[#This Row],[Price]]", summary="Sum;=SUM(T[Amount])", table=True, axes=["rows"]),
    "table with a balance": dict(head="Date;In;Out;Balance", line="D;#;#;=N(D{p})+B{r}-C{r}", summary="Balance;=Data!D{l}", table=True, axes=["rows"]),
}
MONTHS, NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct".split(), "Pens Ink Paper Tape Glue Clips Files Cards Toner Pins".split()
OLD = [1, 2, 4, 5]


def typed(kind: str, entry: int, place: int):
    known = {"M": MONTHS[entry], "N": NAMES[(entry + place) % 10], "D": datetime.date(2026, 1, entry + 1), "#": (entry * 37 + place * 53) % 89 + 11}
    return known.get(kind, float(kind) if re.fullmatch(r"[\d.]+", kind) else kind or None)


def turned(formula: str) -> str:
    def turn(found):
        row, column = xl_cell_to_rowcol(found[2] + found[4])
        return xl_rowcol_to_cell(column, row, bool(found[1]), bool(found[3]))

    return re.sub(r"(\$?)\b([A-Z])(\$?)(\d+)\b", turn, formula)


def write(path: Path, layout: dict, entries: list, axis: str) -> int:
    """Gives the first line's number."""
    rows = lambda key: [it.strip() for it in layout[key].split(" / ")] if key in layout else []
    first = len(rows("head")) + 1
    last = first + len(entries) - 1
    marks = dict(f=first, k=last - 1, l=last) | {it: last + 1 + at for at, it in enumerate("tuvwx")}

    def filled(text, row=0):
        text = re.sub(r"\{all:?(.*?)\}", lambda it: "+".join(f"{it[1]}B{n}" for n in range(first, last + 1)), text)
        return text.format(r=row, p=row - 1, n=row + 1, **marks)

    lines = [(layout.get("first", layout["line"]) if at == 0 else layout["line"], it) for at, it in enumerate(entries)]
    with xlsxwriter.Workbook(path) as book:
        date = book.add_format({"num_format": "mmm yyyy" if "dates" in layout else "yyyy-mm-dd"})
        parts = {"Data": [(it, 0) for it in rows("head")] + lines + [(it, 0) for it in rows("foot")], "Summary": [(it, 0) for it in rows("summary")]}
        for name, part in parts.items():
            sheet = book.add_worksheet(name)
            if "table" in layout and name == "Data":
                columns = [{"header": it} for it in layout["head"].split(";")]
                sheet.add_table(0, 0, last - 1, len(columns) - 1, {"name": "T", "columns": columns})
            for row, (text, entry) in enumerate(part):
                for place, kind in enumerate(filled(text, row + 1).split(";")):
                    value = typed(kind, 0 if "dates" in layout and kind == "D" else entry, place)
                    value = turned(value) if axis == "columns" and kind.startswith("=") else value
                    at = (place, row) if axis == "columns" and name == "Data" else (row, place)
                    sheet.write(*at, value, date if kind == "D" or "EDATE" in kind else None)
        if "name" in layout:
            book.define_name("Costs", "=" + filled(layout["name"]))
    return first


def trials(layout: dict, axis: str, first: int) -> list:
    """Each with the entries after it, and its calls."""

    def values(entry):
        given = [None if it.startswith("=") else typed(it, entry, at) for at, it in enumerate(layout["line"].split(";"))]
        return [str(it) if isinstance(it, datetime.date) else it for it in given]

    cell = lambda line, place=0: xl_rowcol_to_cell(*((line - 1, place) if axis == "rows" else (place, line - 1)))
    shift = lambda verb, line, count=1: {"action": f"{verb}_{axis}", "at": line if axis == "rows" else xl_col_to_name(line - 1), "count": count}
    put = lambda line, entry: {"action": "set", "cell": cell(line), "rows": [values(entry)] if axis == "rows" else [[it] for it in values(entry)]}
    append = lambda *entries: {"action": "append", axis: [values(it) for it in entries]} | ({"cell": cell(first)} if "cell" in layout else {})
    end = first + len(OLD)
    one_by_one = [{"action": "set", "cell": cell(line, place), "value": it} for line, entry in [(end, 6), (end + 1, 7)] for place, it in enumerate(values(entry)) if it is not None]
    return [
        ("append", OLD + [6], [[append(6)]]),
        ("append twice", OLD + [6, 7], [[append(6), append(7)]]),
        ("append two", OLD + [6, 7], [[append(6, 7)]]),
        ("insert last", OLD + [6], [[shift("insert", end), put(end, 6)]]),
        ("insert two, cell by cell", OLD + [6, 7], [[shift("insert", end, 2), *one_by_one]]),
        ("insert last, in two calls", OLD + [6], [[shift("insert", end)], [put(end, 6)]]),
        ("insert between", [1, 2, 3, 4, 5], [[shift("insert", first + 2), put(first + 2, 3)]]),
        ("insert between, in two calls", [1, 2, 3, 4, 5], [[shift("insert", first + 2)], [put(first + 2, 3)]]),
        ("insert second", [1, 3, 2, 4, 5], [[shift("insert", first + 1), put(first + 1, 3)]]),
        ("insert first", [0] + OLD, [[shift("insert", first), put(first, 0)]]),
        ("delete first", OLD[1:], [[shift("delete", first)]]),
        ("delete second", [1, 4, 5], [[shift("delete", first + 1)]]),
        # As in a spreadsheet program, a range of only some lines shrinks with them, and does not move.
        *[("delete last", OLD[:-1], [[shift("delete", end - 1)]])] * ("shrinks" not in layout),
    ]


def calculated(path: Path, to: Path) -> Path:
    with opened(path) as book:
        book.calculateAll()
        book.storeToURL(to.as_uri(), (PropertyValue(Name="FilterName", Value="Calc MS Excel 2007 XML"),))
    return to


def formulas(path: Path) -> dict:
    return {(sheet.title, it.coordinate): it.value for sheet in openpyxl.load_workbook(path) for it in sheet._cells.values() if it.data_type == "f"}


def differences(ours: Path, right: Path) -> list:
    expected, found = calc.stored_values(right), calc.stored_values(ours)
    ours_has, right_has = formulas(ours), formulas(right)
    if ours_has != right_has or found.keys() != expected.keys():
        found = calc.stored_values(calculated(ours, ours.with_name("judged.xlsx"))) | found
    is_same = lambda one, other: calc.is_same(one, float(other) if isinstance(other, int) else other)
    unlike = [it for it in expected | found if not is_same(found.get(it), expected.get(it)) or (it in ours_has) != (it in right_has)]
    return [(it, f"{it[0]}!{it[1]} {found.get(it)} ({ours_has.get(it)}), not {expected.get(it)} ({right_has.get(it)})") for it in unlike], found


counts = collections.Counter()
with calc.office() as opened, tempfile.TemporaryDirectory() as top:
    (folder := Path(top, "work")).mkdir()
    for name, layout in LAYOUTS.items():
        for axis in layout.get("axes", ["rows", "columns"]) if re.search(options.only, name) else []:
            made = {}

            def workbook(entries: list) -> Path:
                if str(entries) not in made:
                    write(folder / "plain.xlsx", layout, entries, axis)
                    made[str(entries)] = calculated(folder / "plain.xlsx", folder / f"right{len(made)}.xlsx")
                return made[str(entries)]

            counts["layouts"] += 1
            for trial, entries, calls in trials(layout, axis, write(folder / "plain.xlsx", layout, OLD, axis)):
                ours = Path(shutil.copy(workbook(OLD), folder / "ours.xlsx"))
                results = [calc.call(options.deskhand, folder, "sheet_edit", {"path": ours.name, "edits": it}) for it in calls]
                if not results[-1]["ok"]:
                    verdict, said = "refused" if "was not changed" in results[-1]["text"] else "WRONG", results[-1]["text"]
                else:
                    unlike, found = differences(ours, workbook(entries))
                    is_shown = unlike and "New errors" in results[-1]["text"] and all(found.get(it[0]) == "#error" for it in unlike)
                    verdict, said = "with a reported #REF!" if is_shown else "WRONG" if unlike else "right", "; ".join(it[1] for it in unlike[:3])
                counts[verdict] += 1
                if verdict == "WRONG" or options.refusals and verdict != "right":
                    print(f"{name}, {axis}, {trial}: {verdict}: {said[:260]}", flush=True)
print(", ".join(f"{count} {what}" for what, count in counts.items()))
sys.exit(bool(counts["WRONG"]))
