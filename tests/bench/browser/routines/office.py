"""Writes and reads the suite's documents with other libraries than Deskhand's.

Each line of input is `[path]` to read or `[path, content]` to write, and gets a line of JSON back.
"""

import json
import sys
import zipfile
from pathlib import Path

import docx
import openpyxl
import pypdf
from pypdf.generic import DictionaryObject, NameObject, StreamObject


def write_xlsx(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def read_xlsx(path):
    def trimmed(row):
        return trimmed(row[:-1]) if row and row[-1] is None else row

    return {sheet.title: [trimmed(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path)}


def write_docx(path, paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(path)


def read_docx(path):
    document = docx.Document(path)
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    return [paragraph.text for paragraph in document.paragraphs if paragraph.text] + rows


def write_pdf(path, pages):
    def entries(**given):
        return DictionaryObject(
            {NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value for key, value in given.items()}
        )

    writer = pypdf.PdfWriter()
    font = entries(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for text in pages:
        page, stream = writer.add_blank_page(595, 842), StreamObject()
        lines = " T* ".join(f"<{line.encode('cp1252').hex()}> Tj" for line in text.split("\n"))
        stream.set_data(f"BT /F 12 Tf 28 TL 72 760 Td {lines} ET".encode())
        page[NameObject("/Resources")] = entries(Font=entries(F=font))
        page.replace_contents(stream)
    writer.write(path)


def read_pdf(path):
    return [page.extract_text().strip() for page in pypdf.PdfReader(path).pages]


def read_zip(path):
    with zipfile.ZipFile(path) as archive:
        return {Path(name).name: archive.read(name).decode() for name in archive.namelist() if name[-1] != "/"}


for line in sys.stdin:
    path, *content = json.loads(line)
    work = globals()[f"{'write' if content else 'read'}_{path.rsplit('.')[-1].lower()}"]
    try:
        result = work(path, *content)
    except Exception as error:  # A broken file is a result for the judge to see.
        if content:
            raise
        result = f"Unreadable: {error}"
    print(json.dumps(result, default=str), flush=True)
