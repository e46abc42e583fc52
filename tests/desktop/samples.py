"""The files that the tasks start from, and the readers that judge what was saved."""

import subprocess
from xml.etree import ElementTree

SPACES = {
    "office": "office:1.0",
    "text": "text:1.0",
    "table": "table:1.0",
    "draw": "drawing:1.0",
    "presentation": "presentation:1.0",
    "style": "style:1.0",
    "svg": "svg-compatible:1.0",
    "fo": "xsl-fo-compatible:1.0",
}
SPACES = {prefix: f"urn:oasis:names:tc:opendocument:xmlns:{name}" for prefix, name in SPACES.items()}

ORDER_PAGE = """<!doctype html><meta charset="utf-8"><title>Order</title><h1>Order cakes</h1>
<p>Orders close at <b>noon</b>. <a href="#terms">Terms</a></p>
<form><label>Name <input name="name"></label>
<label>Size <select name="size"><option>Small<option>Medium<option>Large</select></label>
<label><input type="checkbox" name="gift"> Gift wrap</label> <button>Save order</button></form>
<script>document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  const order = new Blob([new URLSearchParams(new FormData(event.target))]);
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(order), download: "order.txt" }).click();
};</script>"""

# Tk has no accessibility tree.
ROOM_BOOKER = """import pathlib, tkinter
from tkinter import messagebox, ttk
window = tkinter.Tk(className="Booker")
window.title("Booker")
window.geometry("420x260+200+150")
guest, room = ttk.Entry(window), ttk.Combobox(window, values=["Single", "Double", "Suite"], state="readonly")
def book():
    if messagebox.askyesno("Booker", f"Book a {room.get()} for {guest.get()}?"):
        pathlib.Path("booking.txt").write_text(f"{guest.get()},{room.get()}")
for row, widget in enumerate([guest, room, ttk.Button(window, text="Book", command=book)]):
    ttk.Label(window, text=["Guest", "Room", ""][row]).place(x=20, y=20 + 50 * row)
    widget.place(x=120, y=20 + 50 * row, width=240, height=28)
window.mainloop()
"""

VIEWER = """import pathlib
from PyQt5 import QtWidgets as qt
app, window, zoom, box, tabs = qt.QApplication(["viewer"]), qt.QMainWindow(), qt.QComboBox(), qt.QGroupBox("Text"), qt.QSpinBox()
zoom.setEditable(True)
zoom.addItems(["50 %", "100 %"])
zoom.activated[str].connect(lambda chosen: pathlib.Path("view.txt").write_text(f"{chosen},{tabs.value()}"))
window.addToolBar("&Zoom").addWidget(zoom)
qt.QFormLayout(box).addRow(qt.QLabel("Tab width:"), tabs)
box.findChild(qt.QLabel).setBuddy(None)
window.setCentralWidget(box)
window.show()
app.exec()
"""

LONG_FORM = """import pathlib
from PyQt5 import QtWidgets as qt
app, form, rooms, window = qt.QApplication(["form"]), qt.QWidget(), qt.QComboBox(), qt.QScrollArea()
rows = qt.QFormLayout(form)
for number in range(30):
    rows.addRow(f"Field {number}", qt.QLineEdit())
rooms.addItems([f"Room {number}" for number in range(40)])
rooms.activated[str].connect(lambda room: pathlib.Path("room.txt").write_text(room))
rows.addRow("Room", rooms)
window.setWidget(form)
window.resize(400, 300)
window.show()
app.exec()
"""


def flat(kind, body):
    spaces = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in SPACES.items())
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<office:document {spaces} office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )


def write(folder):
    terms = ["Terms of hire 🙂 for the hall.", "The deposit is due by 1 March.", "We return the deposit within ten days."]
    (folder / "terms.fodt").write_text(flat("text", "".join(f"<text:p>{line}</text:p>" for line in terms)))
    rules = (f"Rule {number}." + " Return the key" * (number in (1, 299, 300)) for number in range(1, 301))
    (folder / "rules.fodt").write_text(flat("text", "".join(f"<text:p>{line}</text:p>" for line in rules)))

    def cell(value):
        kind = 'office:value-type="string"' if isinstance(value, str) else f'office:value-type="float" office:value="{value}"'
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    rows = [("Item", "Cost"), ("Tea", 3), ("Cake", 4.5), ("Jam", 2)]
    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    (folder / "costs.fods").write_text(flat("spreadsheet", f'<table:table table:name="Sheet1">{rows}</table:table>'))

    frame = '<draw:frame svg:x="2cm" svg:y="2cm" svg:width="20cm" svg:height="3cm"><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>'
    slides = "".join(f"<draw:page>{frame.format(title)}</draw:page>" for title in ["Welcome", "Results for 2025", "Thanks"])
    (folder / "talk.fodp").write_text(flat("presentation", slides))

    subprocess.run("convert -size 640x480 gradient:red-blue -depth 8 photo.png".split(), cwd=folder, check=True)
    (folder / "minutes.txt").write_text("Meet on Monday.\nBring the Monday figures.\n")
    (folder / "order.html").write_text(ORDER_PAGE)
    for program, code in ("form", LONG_FORM), ("booker", ROOM_BOOKER), ("viewer", VIEWER):
        (folder / program).write_text(f"#!/usr/bin/python3\n{code}")
        (folder / program).chmod(0o755)


def name(short):
    prefix, local = short.split(":")
    return f"{{{SPACES[prefix]}}}{local}"


def elements(file, path):
    try:
        return ElementTree.parse(file).findall(f".//{path}", SPACES)
    except ElementTree.ParseError:
        return []  # It is being written.


def words(element):
    return "".join(element.itertext()).strip()


def cells(file):
    """The words of each row's cells that have any."""
    rows = ([words(cell) for cell in row if words(cell)] for row in elements(file, "table:table-row"))
    return [row for row in rows if row]


def styled(file, path, part, attribute):
    """The words of each such element, with this attribute of its automatic style."""
    styles = {style.get(name("style:name")): style.find(part, SPACES) for style in elements(file, "style:style")}
    found = [(words(element), styles.get(element.get(name("text:style-name")))) for element in elements(file, path)]
    return [(text, None if style is None else style.get(name(attribute))) for text, style in found]


def identify(file, form):
    return subprocess.run(["identify", "-format", form, file], capture_output=True, text=True).stdout
