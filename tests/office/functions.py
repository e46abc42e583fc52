#!/usr/bin/env python3
"""Compares each function that Deskhand trusts without a stored result with LibreOffice, on ordinary and awkward values."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import calc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--deskhand", required=True)
options = parser.parse_args()

# A: names, B: amounts with a gap and a text, C: counts in order, D: dates, E: cash flows, F: halves.
ROWS = [
    ["North", 1200.5, 1, "2024-01-31", -1000, 2.5],
    ["south", -30.25, 2, "2024-02-29", 300, -2.5],
    ["North", None, 4, "2025-12-31", 400, 1.005],
    [" Ünter  den ", "n/a", 8, "2026-01-04", 500, 0.285],
    ["East", 0, 16, "2026-03-15", 200, 1234.565],
    ["NORTH", 99.99, 32, "2027-01-01T14:30:00", 100, 0.3],
]
# Each is tried with every row for #.
FORMULAS = """
ABS(F#); SIGN(F#); INT(F#); TRUNC(F#); TRUNC(F#,1); ROUND(F#,0); ROUND(F#,2); ROUND(F#*100,-1); ROUNDUP(F#,2); ROUNDDOWN(F#,2); ROUNDUP(F#*3,1); ROUNDDOWN(F#*100,0)
CEILING(ABS(F#),0.05); FLOOR(ABS(F#),0.1); MROUND(ABS(F#),0.5); MOD(E#,7); MOD(F#,-2); POWER(F#,2); SQRT(F#); EXP(C#); LN(F#); LOG(C#,2); LOG10(C#); PI()*C#
B#+1; B#*C#; C#/B#; -C#^2; F#%; A#&B#; A#&F#; A#="north"; B#>0; B#=""; B#=0; A#>"M"; 0.1+0.2=F#; F#*3-0.9=0; C#-(E#-F#)-C#/(C#*2); D#-D1
AND(B#>0,C#>1); OR(C#>4,E#<0); NOT(C#>4); IF(C#>4,TRUE(),FALSE()); IF(B#,1); IFS(C#>8,"a",C#>1,"b"); SWITCH(C#,1,"a",2,"b","c"); CHOOSE(C#,"a","b")
IFERROR(1/B#,"none"); IFNA(MATCH(C#,E1:E6,0),0); ISNA(NA()); ISERROR(1/B#); ISBLANK(B#); ISNUMBER(B#); ISTEXT(B#)
SUM(B1:B#); SUM(B:B,C#); PRODUCT(C1:C#); AVERAGE(B1:B#); MIN(B1:B#); MAX(B2:B#); MEDIAN(B1:B#); COUNT(A1:B#); COUNTA(A1:B#); COUNTBLANK(B1:B#)
LARGE(B1:B6,C#); SMALL(B1:B6,C#); RANK(E#,E1:E6); RANK.EQ(E#,E1:E6,1); PERCENTILE(B1:B6,1/C#); QUARTILE(C1:C#,1); CORREL(C1:C6,E1:E6)
STDEV(B1:B#); STDEV.S(C1:C#); STDEV.P(B1:B#); VAR(B1:B#); SUBTOTAL(9,B1:B#); SUBTOTAL(101,B1:B#); SUBTOTAL(103,B1:B#)
SUMIF(A1:A6,A#,B1:B6); SUMIF(B1:B6,">"&F#); SUMIF(A:A,"n*",C:C); SUMIFS(C1:C6,A1:A6,"<>"&A#,D1:D6,">="&D#); SUMIFS(C1:C6,D1:D6,"<"&DATE(2025,1,1))
COUNTIF(A1:A6,A#); COUNTIF(B1:B6,"<>0"); COUNTIF(B1:B6,""); COUNTIF(B1:B6,"<>"); COUNTIF(A1:A6,"?o*"); COUNTIFS(A1:A6,"north",C1:C6,">"&C#)
AVERAGEIF(A1:A6,A#,B1:B6); AVERAGEIFS(C1:C6,A1:A6,A#); MAXIFS(E1:E6,A1:A6,A#); MINIFS(E1:E6,A1:A6,A#)
SUMPRODUCT(B1:B6,C1:C6); SUMPRODUCT((A1:A6=A#)*C1:C6); SUMPRODUCT(--(C1:C6>C#),E1:E6); SUMPRODUCT((MONTH(D1:D6)=C#)*E1:E6); SUMPRODUCT(1/COUNTIF(C1:C6,C1:C6))
VLOOKUP(A#,A1:C6,3,FALSE); VLOOKUP(A#,A1:C6,2,0); VLOOKUP(E#/20,C1:E6,3); VLOOKUP("x",A:C,2,FALSE); HLOOKUP("North",A1:C6,C#,FALSE); LOOKUP(E#/20,C1:C6,A1:A6)
MATCH(A#,A1:A6,0); MATCH(E#/20,C1:C6); INDEX(A1:C6,C#,3); INDEX(E1:E6,MATCH(C#,C1:C6,0)); ROW(A#); COLUMN(C#); ROWS(A1:B#); COLUMNS(A1:C#)
LEN(A#); LEFT(A#,2); RIGHT(A#,3); MID(A#,2,3); UPPER(A#); LOWER(A#); PROPER(A#); TRIM(A#); FIND("o",A#); SEARCH("N",A#); EXACT(A#,"North"); REPT("*",C#)
SUBSTITUTE(A#,"o","0"); REPLACE(A#,2,1,"--"); CONCAT(A1:B#); CONCATENATE(A#," ",B#); TEXTJOIN(", ",TRUE,B1:B#); LEFT(F#,3)
YEAR(D#); MONTH(D#); DAY(D#); HOUR(D#); MINUTE(D#); WEEKDAY(D#); WEEKDAY(D#,2); ISOWEEKNUM(D#); DATE(2024,C#,31); DATE(2024,C#,0); TIME(C#,30,0)*(C#<24)
EDATE(D#,1); EOMONTH(D#,-1); DAYS(INT(D#),D1); DATEDIF(D1,D#,"m"); DATEDIF(D1,D#,"y"); DATEDIF(D1,D#,"d"); NETWORKDAYS(D1,D#); NETWORKDAYS(D1,D#,D2:D3); WORKDAY(D#,C#); TODAY()-TODAY()
PMT(0.05/12,C#,E#); FV(0.03,C#,E#); PV(0.03,C#,E#,10,1); NPER(0.01,-100,ABS(E#)); RATE(C#+10,-100,900); IPMT(0.01,1,C#,E#); PPMT(0.01,1,C#,E#); NPV(0.1,E1:E#); IRR(E1:E6); SLN(E#,10,C#)
TEXT(F#,"0.00"); TEXT(D#,"yyyy-mm-dd"); TEXT(D#,"mmm yy"); TEXT(C#,"000"); VALUE(C#&".5")
"""
ARRAYS = ["MAX(C1:C#*E1:E#)", "SUM((A1:A6=A#)*C1:C6)", "INDEX(E1:E6,MATCH(1,(A1:A6=A#)*(C1:C6>1),0))", "SUM(IF(C1:C6>C#,E1:E6))", "SUM(SUMIF(A1:A6,A1:A#,C1:C6))", "SUM(COUNTIF(C1:C6,C1:C#))", "SUM(LARGE(E1:E6,C1:C3))+C#", 'SUM(SUMIF(A1:A6,{"north","east"},C1:C6))+C#']
# This LibreOffice may be older than the function, so it gets the same question in other words.
TWINS = {'XLOOKUP(A#,A1:A6,C1:C6)': 'VLOOKUP(A#,A1:C6,3,0)', 'XLOOKUP(E#,C1:C6,A1:A6,"none",-1)': 'IFERROR(LOOKUP(E#,C1:C6,A1:A6),"none")'}

source = Path(__file__).parents[2] / "src-tauri/crates/formats/office/src/workbook/resolving.rs"
trusted = set(re.search(r'const TESTED: &str = "(.*?)"', source.read_text(), re.S)[1].replace("\\", "").split())
pairs = [(it.strip(), it.strip()) for it in re.split(r"[;\n]", FORMULAS) if it.strip()] + list(TWINS.items())
tried = {name for ours, _ in pairs for name in re.findall(r"([A-Z][A-Z0-9.]*)\(", ours)}
faults = [f"{name} is trusted, and not tried" for name in trusted - tried]
pairs = list(dict.fromkeys((ours.replace("#", str(row)), theirs.replace("#", str(row))) for ours, theirs in pairs for row in range(1, 7)))
rows = ROWS + [[None] * 6 + [{"formula": ours}, {"formula": theirs}] for ours, theirs in pairs]
arrays = [it.replace("#", str(row)) for it in ARRAYS for row in range(1, 7)]
pairs += [(it, None) for it in arrays]
with calc.office() as opened, tempfile.TemporaryDirectory() as top:
    (folder := Path(top, "work")).mkdir()
    result = calc.call(options.deskhand, folder, "sheet_write", {"path": "a.xlsx", "rows": rows})
    assert result["ok"], result["text"]
    # sheet_edit writes these as array formulas.
    edit = {"action": "set", "cell": f"G{len(rows) + 1}", "rows": [[{"formula": it}] * 2 for it in arrays]}
    edited = calc.call(options.deskhand, folder, "sheet_edit", {"path": "a.xlsx", "edits": [edit]})
    assert edited["ok"], edited["text"]
    unknown = result["data"]["not_calculated"] + edited["data"]["not_calculated"]
    stored, compared = calc.stored_values(folder / "a.xlsx"), 0
    with opened(folder / "a.xlsx") as book:
        book.calculateAll()
        for row, (formula, _) in enumerate(pairs, len(ROWS) + 1):
            if f"G{row}" not in unknown:
                ours, theirs = stored.get(("Sheet1", f"G{row}")), calc.their_value(book.Sheets[0].getCellRangeByName(f"H{row}"))
                faults += [f"{formula} is {ours!r}, against {theirs!r}"] * (not calc.is_same(ours, theirs))
                compared += 1
print(*faults, f"{compared} of {len(pairs)} formulas with {len(trusted)} functions were calculated, with {len(faults)} faults.", sep="\n")
sys.exit(bool(faults) or not compared)
