"""A window that writes down the input that reaches it. Usage: probe.py LOG targets|form|long|odd|grid [NAME]"""

import os
import signal
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import GLib

log, kind, name = (sys.argv + ["probe"])[1:4]
GLib.set_prgname(name)
from gi.repository import Gdk, Gtk


def note(*words):
    with open(log, "a", encoding="utf-8") as file:
        print(*words, file=file)


def square(colour, size):
    box = Gtk.EventBox(width_request=size, height_request=size)
    style = Gtk.CssProvider()
    style.load_from_data(f"* {{ background: {colour} }}".encode())
    box.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
    box.connect("button-press-event", lambda *_: note("hit", colour) or True)
    return box


def targets():
    """Ten device pixels of colour in each corner of the screen."""
    window.fullscreen()
    grid = Gtk.Grid()
    size = 10 // window.get_scale_factor()
    for colour, x, y in ("red", 0, 0), ("lime", 2, 0), ("blue", 0, 2), ("magenta", 2, 2):
        grid.attach(square(colour, size), x, y, 1, 1)
    button = Gtk.Button(label="Middle", expand=True, halign="center", valign="center")
    button.connect("clicked", lambda _: note("clicked Middle"))
    grid.attach(button, 1, 1, 1, 1)
    return grid


def form():
    box = Gtk.Box(orientation="vertical", spacing=6, margin=12, width_request=420)

    def labelled(text, field):
        label = Gtk.Label(label=text, mnemonic_widget=field)
        row = Gtk.Box(spacing=6)
        row.add(label)
        row.pack_start(field, True, True, 0)
        box.add(row)
        return field

    guest = labelled("Guest", Gtk.Entry(text="Nobody"))
    code = labelled("Code", Gtk.Entry(max_length=4))
    secret = labelled("Secret", Gtk.Entry(visibility=False, text="hunter2"))
    nights = labelled("Nights", Gtk.SpinButton.new_with_range(1, 30, 1))
    room = labelled("Room", Gtk.ComboBoxText())
    for option in "Single", "Double", "Suite":
        room.append_text(option)
    room.set_active(0)
    slider = labelled("Floor", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1))
    slider.connect("value-changed", lambda _: note("floor", int(slider.get_value())))
    breakfast = Gtk.CheckButton(label="Breakfast")
    book = Gtk.Button(label="Book")
    values = guest.get_text, code.get_text, secret.get_text, nights.get_value_as_int, room.get_active_text, breakfast.get_active
    book.connect("clicked", lambda _: note("booked", *(value() for value in values)))
    inert = Gtk.EventBox(child=Gtk.Label(label="Just words", height_request=40))
    inert.connect("button-press-event", lambda _, event: note(event.type.value_nick, event.button))
    inert.connect("button-release-event", lambda _, event: note("button-release", event.button))
    for widget in breakfast, book, Gtk.Button(label="Cancel", sensitive=False), inert:
        box.add(widget)
    return box


def long():
    rows = Gtk.ListStore(str, str)
    for number in range(20000):
        rows.append([f"Item {number}", str(number * 2)])
    table = Gtk.TreeView(model=rows, fixed_height_mode=True)
    for index, title in enumerate(["Name", "Double"]):
        column = Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index)
        column.set_fixed_width(140)
        column.set_sizing(Gtk.TreeViewColumnSizing.FIXED)
        table.append_column(column)
    table.connect("row-activated", lambda _, path, __: note("opened", path))
    return Gtk.ScrolledWindow(child=table, width_request=320, height_request=260)


def odd():
    """What takes time, what crashes, what needs Ctrl, and what is only drawn."""

    def dialog(text):
        box = Gtk.MessageDialog(transient_for=window, text=text, buttons=Gtk.ButtonsType.OK, modal=True)
        box.connect("response", lambda *_: box.destroy())
        box.show()

    def compute():
        end = time.monotonic() + 1.5
        while time.monotonic() < end:
            pass
        dialog("Worked out")

    deeds = {
        "Later": lambda: GLib.timeout_add(2500, dialog, "Came late"),
        "Compute": lambda: GLib.timeout_add(30, compute),
        "Crash later": lambda: GLib.timeout_add(2500, deeds["Crash"]),
        "Crash": lambda: os.kill(os.getpid(), signal.SIGKILL),
        "Bolt": lambda: note("bolt"),
    }
    box = Gtk.Box(orientation="vertical", spacing=6, margin=12, width_request=320)
    bar, view, grid = Gtk.MenuBar(), Gtk.MenuItem(label="View", submenu=Gtk.Menu()), Gtk.CheckMenuItem(label="Grid")
    grid.connect("toggled", lambda _: note("grid", grid.get_active()))
    view.get_submenu().add(grid)
    bar.add(view)
    box.add(bar)
    for label, deed in [*deeds.items(), ("Bolt", deeds["Bolt"])]:
        button = Gtk.Button(label=label)
        button.connect("clicked", lambda _, deed=deed: deed())
        box.add(button)
    rows = Gtk.ListStore(str)
    for fruit in "Apple", "Pear", "Plum":
        rows.append([fruit])
    table, fruit = Gtk.TreeView(model=rows), Gtk.TreeViewColumn("Fruit", Gtk.CellRendererText(), text=0)
    fruit.set_sort_column_id(0)
    table.append_column(fruit)
    table.get_selection().set_mode(Gtk.SelectionMode.MULTIPLE)
    table.get_selection().connect("changed", lambda it: note("picked", *it.get_selected_rows()[1]))
    box.add(table)
    box.add(Gtk.DrawingArea(height_request=100))
    return box


def grid():
    """Labels that are tied to nothing, in a grid, which lists its parts backwards."""
    table, more = Gtk.Grid(margin=12, row_spacing=6), Gtk.CheckButton(label="Hidden")
    more.connect("toggled", lambda _: note("hidden", more.get_active()))
    for row, who in enumerate(["Owner", "Others"]):
        field = Gtk.Entry()
        field.connect("changed", lambda field, who=who: note(who, field.get_text()))
        table.attach(Gtk.Label(label=f"{who}:"), 0, row, 1, 1)
        table.attach(field, 1, row, 1, 1)
    table.attach(Gtk.Expander(label="More", child=more), 0, 2, 2, 1)
    table.attach(Gtk.Button(label="Help", tooltip_text="Opens the manual"), 0, 3, 2, 1)
    return table


window = Gtk.Window(title=f"{name} {kind}")
window.add({"targets": targets, "form": form, "long": long, "odd": odd, "grid": grid}[kind]())
window.connect("key-press-event", lambda _, event: note("down", Gdk.keyval_name(event.keyval)))
window.connect("key-release-event", lambda _, event: note("up", Gdk.keyval_name(event.keyval)))
window.connect("scroll-event", lambda _, event: note("scrolled", round(event.get_scroll_deltas()[2], 1)))
window.add_events(Gdk.EventMask.SMOOTH_SCROLL_MASK)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
