"""A small GTK form, in the variant that its argument names. It logs what is booked."""

import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib

GLib.set_prgname("ledger")
from gi.repository import Gtk

log, change = sys.argv[1:]


def pick(usual, **others):
    return others.get(change, usual)


def field(text):
    row, entry, label = Gtk.Box(spacing=8), Gtk.Entry(), Gtk.Label(label=text)
    label.set_mnemonic_widget(entry)
    row.add(label)
    row.add(entry)
    return row, entry


def ask(text, buttons):
    dialog = Gtk.Dialog(title="Confirm", transient_for=window, modal=True)
    dialog.get_content_area().add(Gtk.Label(label=text))
    for number, words in enumerate(buttons):
        dialog.add_button(words, number)

    def answered(_, number):
        dialog.destroy()
        if buttons[number] == "Yes":
            with open(log, "a") as file:
                print(name.get_text(), amount.get_text(), paid.get_active(), file=file)
            status.set_text("Booked")

    dialog.connect("response", answered)
    dialog.show_all()


window = Gtk.Window(title=pick("Home accounts", document="Company accounts"))
name_row, name = field("Name")
amount_row, amount = field(pick("Amount", capitals="AMOUNT:", relabelled="Discount"))
paid = Gtk.CheckButton(label="Paid", active=change == "ticked")
button = Gtk.Button(label=pick("Book", renamed="Book and close the year"))
question = pick("Book this entry?", question="Erase the books and start anew?")
button.connect("clicked", lambda _: ask(question, pick(["No", "Yes"], swapped=["Yes", "No"])))
status = Gtk.Label()
parts = [name_row, amount_row, paid, button, status]
parts[1:1] = pick([], extra=[field("Reference")[0], Gtk.Button(label="Help")], twice=[Gtk.Button(label="Book")])
box = Gtk.Box(orientation=pick(Gtk.Orientation.VERTICAL, sideways=Gtk.Orientation.HORIZONTAL))
for part in pick(parts, reversed=parts[::-1]):
    box.add(part)
window.add(box)
window.show_all()
if change == "warning":
    GLib.idle_add(ask, "The books are locked.", ["Close"])
Gtk.main()
