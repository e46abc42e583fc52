"""What the checks of workbooks share: Deskhand's command line, and LibreOffice Calc as a second opinion."""

import contextlib
import json
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path

import openpyxl
import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from openpyxl.utils.datetime import to_excel


def call(deskhand: str, folder: Path, tool: str, arguments: dict) -> dict:
    command = [deskhand, "call", tool, json.dumps(arguments), "--json", "--allow", f"write({folder})"]
    environment = os.environ | {"DESKHAND_HOME": f"{folder}.home"}
    return json.loads(subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True).stdout)


@contextlib.contextmanager
def office():
    """Gives a function that opens a file, for `with`."""
    with tempfile.TemporaryDirectory() as profile:
        pipe = f"pipe,name=deskhand{os.getpid()};urp;"
        command = ["soffice", "--headless", "--norestore", f"-env:UserInstallation=file://{profile}", f"--accept={pipe}"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL):
            local = uno.getComponentContext()
            resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
            for _ in range(600):
                with contextlib.suppress(NoConnectException):
                    context = resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
                    break
                time.sleep(0.2)
            desktop = context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)

            @contextlib.contextmanager
            def opened(path: Path):
                settings = [PropertyValue(Name=name, Value=value) for name, value in [("Hidden", True), ("UpdateDocMode", 0), ("MacroExecutionMode", 0)]]
                book = desktop.loadComponentFromURL(path.resolve().as_uri(), "_blank", 0, tuple(settings))
                assert book, f"LibreOffice does not open {path.name}"
                try:
                    yield book
                finally:
                    book.close(True)

            try:
                yield opened
            finally:
                with contextlib.suppress(Exception):
                    desktop.terminate()


def their_value(cell):
    if cell.getError():
        return "#error"
    return cell.getString() if cell.Type.value == "TEXT" or cell.Type.value == "FORMULA" and cell.FormulaResultType2 == 2 else cell.getValue()


def stored_values(path: Path) -> dict:
    """By sheet and address, as openpyxl finds them."""
    book = openpyxl.load_workbook(path, data_only=True)

    def plain(cell):
        if cell.data_type == "e":
            return "#error"
        return to_excel(cell.value, book.epoch) if cell.data_type == "d" else cell.value

    return {(sheet.title, cell.coordinate): plain(cell) for sheet in book.worksheets for cell in sheet._cells.values() if cell.value is not None}


def is_same(ours, theirs) -> bool:
    if isinstance(ours, (int, float)) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-8, abs_tol=1e-7)
    return ours == theirs or ours is None and theirs in ("", 0.0)
