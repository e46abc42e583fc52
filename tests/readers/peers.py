"""What independent readers find in a file: its words, or its cells."""

import datetime
import email
import email.policy
import html.parser
import re
import shutil
import subprocess
import warnings
import zipfile

import docx
import openpyxl
import pptx

# What LibreOffice turns each into. The libraries then read that.
CONVERTED = {"doc": "txt", "docx": "txt", "odt": "txt", "rtf": "txt", "odp": "pptx", "ppt": "pptx", "xls": "xlsx", "ods": "xlsx", "xlsb": "xlsx"}


def ending(path):
    return path.suffix[1:].lower()


def converted(path, folder):
    return folder / f"{path.name}.{CONVERTED[ending(path)]}"


def convert(paths, folder):
    """In batches, since LibreOffice starts slowly. A file that it cannot read gets no copy."""
    folder.mkdir(parents=True, exist_ok=True)
    for target in sorted(set(CONVERTED.values())):
        tried = {path: folder / f"{path.name}.{ending(path)}" for path in paths if CONVERTED.get(ending(path)) == target}
        waiting = [shutil.copy(path, copy) for path, copy in tried.items() if not copy.exists()]
        filter = "txt:Text (encoded):UTF8" if target == "txt" else target
        for start in range(0, len(waiting), 20):
            # Without a network, since a document may name pictures to load.
            command = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--die-with-parent", "soffice"]
            command += [f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--convert-to", filter]
            subprocess.run([*command, "--outdir", folder, *waiting[start : start + 20]], capture_output=True, timeout=900)


def pdftotext(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, check=True).stdout.decode(errors="replace")


def python_docx(path):
    def blocks(parent):
        for block in parent.iter_inner_content():
            if isinstance(block, docx.table.Table):
                for cell in block._tbl.iter_tcs():
                    yield from blocks(docx.table._Cell(cell, block))
            else:
                yield block.text

    document = docx.Document(path)
    parts = [part for section in document.sections for part in (section.header, section.footer)]
    margins = {text for part in parts if not part.is_linked_to_previous for text in blocks(part)}
    return "\n".join([*blocks(document), *margins, *(comment.text for comment in document.comments)])


def python_pptx(path):
    def texts(shapes):
        for shape in shapes:
            if shape.is_placeholder and shape.placeholder_format.type == pptx.enum.shapes.PP_PLACEHOLDER.SLIDE_NUMBER:
                continue
            if isinstance(shape, pptx.shapes.group.GroupShape):
                yield from texts(shape.shapes)
            elif shape.has_text_frame:
                yield shape.text_frame.text
            elif getattr(shape, "has_table", False):
                yield from (cell.text for cell in shape.table.iter_cells() if not cell.is_spanned)

    found = []
    for slide in pptx.Presentation(path).slides:
        found += texts(slide.shapes)
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame:
            found.append(slide.notes_slide.notes_text_frame.text)
    return "\n".join(found)


def page_text(page):
    """By Python's own parser, without what a browser does not show."""
    unseen = r"<!--.*?-->|<(script|style|noscript|template|title|svg|select|datalist|iframe|video|audio|object|canvas|annotation|rt|rp)\b.*?</\1\s*>"
    found, parser = [], html.parser.HTMLParser()
    parser.handle_data = found.append
    parser.feed(re.sub(unseen, " ", page, flags=re.S | re.I))
    return " ".join(found)


def python_html(path):
    return page_text(path.read_text("utf-8"))


def python_epub(path):
    book = zipfile.ZipFile(path)
    chapters = [name for name in book.namelist() if name.endswith("html") and not re.search("toc|nav", name)]
    return " ".join(page_text(book.read(name).decode()) for name in chapters)


def python_email(path):
    message = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
    body = message.get_body(("html", "plain"))
    text = body.get_content() if body else ""
    names = [part.get_filename() or "" for part in message.iter_attachments()]
    return " ".join([message["subject"] or "", page_text(text) if body and body.get_content_subtype() == "html" else text, *names])


def extract_msg(path):
    import extract_msg

    with extract_msg.openMsg(str(path), strict=False) as message:
        # Its plain form spells out the addresses of links and pictures.
        body = re.sub(r"<\w+:\S+>|\[cid:\S+\]", " ", message.body or "")
        return " ".join([message.subject or "", body])


def openpyxl_cells(path):
    """By sheet, then by address. A comment is under its cell's address with a `#`."""
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(path, data_only=True, keep_links=False)
    sheets = []
    for sheet in book.worksheets:
        cells = {cell.coordinate: cell.value for cell in sheet._cells.values() if cell.value not in (None, "")}
        cells |= {cell.coordinate + "#": cell.comment.text for cell in sheet._cells.values() if cell.comment}
        sheets.append((sheet.title, cells))
    return sheets


def clock(length):
    millis = round(abs(length.total_seconds()) * 1000)
    text = f"{millis // 3_600_000:02}:{millis // 60_000 % 60:02}:{millis // 1000 % 60:02}.{millis % 1000:03}"
    return "-" * (length.total_seconds() < 0) + text.removesuffix(".000")


def spelled(value):
    """A date or a time as Deskhand gives it."""
    if isinstance(value, datetime.datetime):
        return value.isoformat(timespec="milliseconds").removesuffix(".000").removesuffix("T00:00:00")
    if isinstance(value, datetime.time):
        return value.isoformat(timespec="milliseconds").removesuffix(".000")
    return clock(value) if isinstance(value, datetime.timedelta) else value


def readers(path, folder):
    """Each peer's name, with a function that gives its text or its sheets."""
    own = {
        "pdf": ("pdftotext", pdftotext),
        "docx": ("python-docx", python_docx),
        "pptx": ("python-pptx", python_pptx),
        "xlsx": ("openpyxl", openpyxl_cells),
        "xlsm": ("openpyxl", openpyxl_cells),
        "html": ("html.parser", python_html),
        "epub": ("html.parser", python_epub),
        "eml": ("email", python_email),
        "msg": ("extract-msg", extract_msg),
    }
    if ending(path) in own:
        name, read = own[ending(path)]
        yield name, lambda: read(str(path) if name.startswith("python-") else path)
    if ending(path) in CONVERTED:
        copy = converted(path, folder)
        read_copy = {"txt": lambda it: it.read_text("utf-8-sig", "replace"), "pptx": lambda it: python_pptx(str(it)), "xlsx": openpyxl_cells}
        yield "LibreOffice", lambda: read_copy[ending(copy)](copy)
