"""A form in GTK 4, which writes down what it is told. Usage: gtk4.py LOG"""

import sys

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, GLib

GLib.set_prgname("four")
from gi.repository import Gtk


def note(*words):
    with open(sys.argv[1], "a", encoding="utf-8") as file:
        print(*words, file=file)


def named(widget, name):
    widget.update_property([Gtk.AccessibleProperty.LABEL], [name])
    return widget


window = Gtk.Window(title="four form", default_width=360)
guest, town = named(Gtk.Entry(text="Nobody"), "Guest"), named(Gtk.Entry(text="Nowhere"), "Town")
breakfast, book = Gtk.CheckButton(label="Brea_kfast", use_underline=True), Gtk.Button(label="Book")
book.connect("clicked", lambda _: note("booked", guest.get_text(), town.get_text(), breakfast.get_active()))
actions, items = Gio.SimpleActionGroup(), Gio.Menu()
copies = Gio.Menu()
for name in "Print", "Share", "Twice":
    action = Gio.SimpleAction(name=name)
    action.connect("activate", lambda action, _: note("chose", action.get_name()))
    actions.add_action(action)
    (copies if name == "Twice" else items).append(name, f"form.{name}")
items.append_submenu("Copies", copies)
window.insert_action_group("form", actions)
hidden = Gtk.Revealer(child=Gtk.Label(label="Could not book"))
icon = Gtk.Button(icon_name="list-add-symbolic", tooltip_text="Add a guest (Ctrl+N)")
box = Gtk.Box(orientation="vertical", spacing=6)
for widget in hidden, guest, town, breakfast, book, icon, Gtk.MenuButton(label="More", menu_model=items):
    box.append(widget)
window.set_child(box)
window.present()
GLib.MainLoop().run()
