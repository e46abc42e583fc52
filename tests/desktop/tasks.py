"""Multi-step tasks in real apps, each with a fixed policy, judged by the files or values that result."""

import base64
import csv
import io
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import samples
from client import Deskhand, eventually, start_desktop

TASKS = []
LETTER = "Dear Zoë,\n\tthe cat sat on the cat.\n日本語 🙂\n"


def task(policy):
    TASKS.append(policy)
    return policy


# Mousepad (GTK 3)


@task
def editor_saves_a_new_file_through_its_dialog(d):
    d.launch("mousepad")
    d.type(LETTER)
    d.menu("File", "Save As")
    d.fill(("textbox", "Name:", "letter é.txt"))
    d.click("button", "Save")
    d.expect("letter é.txt", LETTER)


@task
def editor_replaces_every_match(d):
    (d.folder / "letter.txt").write_text(LETTER)
    d.launch("mousepad", "letter.txt")
    d.menu("Search", "Find and Replace")
    d.wait("Replace with")
    d.type("cat")
    replacement = re.search(r'"Replace with:".*\n *textbox \[(e\d+)\]', d.call("desktop_snapshot"))[1]
    d.call("type", ref=replacement, text="dog")
    d.fill(("checkbox", "Replace all in:", True))
    d.click("button", "Replace All")
    d.click("button", "Close")
    d.keys("ctrl+s")
    d.expect("letter.txt", LETTER.replace("cat", "dog"))


@task
def editor_is_asked_to_save_on_closing(d):
    (d.folder / "list.txt").write_text("milk\n")
    d.launch("mousepad", "list.txt")
    d.keys("ctrl+End")
    d.type("eggs\n")
    d.keys("ctrl+q")
    d.click("button", "Save")
    d.expect("list.txt", "milk\neggs\n")


# Galculator (GTK 3)


def display(d):
    return re.search(r'textbox \[e\d+\] value="([^"]*)"', d.call("desktop_snapshot", app="galculator"))[1]


@task
def calculator_multiplies_by_its_buttons(d):
    d.launch("galculator")
    for key in "1 2 * ( 3 + 4 ) =".split():
        d.click("togglebutton", re.escape(key))
    assert display(d) == "84"


@task
def calculator_result_is_carried_into_the_editor(d):
    (d.folder / "sum.txt").write_text("")
    d.launch("mousepad", "sum.txt")
    d.launch("galculator")
    d.type("1521")
    d.click("togglebutton", "sqrt")
    result = display(d)
    d.call("window_focus", window="sum.txt")
    d.type(f"The root is {result}.")
    d.keys("ctrl+s")
    d.expect("sum.txt", "The root is 39.")


# FeatherPad (Qt)


@task
def qt_editor_saves_a_new_file_through_its_dialog(d):
    d.launch("featherpad")
    text = "Zoë's 日本語\nsecond line\n"
    d.type(text)
    d.click("button", "Save")
    d.fill(("textbox", "File name:", str(d.folder / "qt.txt")))
    d.click("button", "Save")
    d.expect("qt.txt", text)


@task
def qt_editor_replaces_every_match(d):
    (d.folder / "letter.txt").write_text(LETTER)
    d.launch("featherpad", "letter.txt")
    d.wait("Dear Zoë")
    d.click("button", "Replace")
    d.fill(("textbox", "To be replaced", "cat"), ("textbox", "Replacing text", "Bär"))
    d.click("button", "Replace all.*")
    d.menu("File", "Save")
    d.expect("letter.txt", LETTER.replace("cat", "Bär"))


# Thunar (GTK 3)


def thunar(d):
    (d.folder / "Archive").mkdir()
    (d.folder / "draft.txt").write_text("words")
    d.launch("thunar", ".")
    d.keys("ctrl+2")


@task
def file_manager_makes_a_folder(d):
    thunar(d)
    d.menu("File", "Create Folder")
    d.wait("Create New Folder")
    d.type("Reçus 2026")
    d.click("button", "Create")
    eventually("the folder", (d.folder / "Reçus 2026").is_dir)


@task
def file_manager_renames_from_the_context_menu(d):
    thunar(d)
    d.click("cell", "draft.txt", button="right")
    d.click("menuitem", r"Rename\.\.\.")
    d.wait("Enter the new name")
    d.keys("ctrl+a")
    d.type("final.md")
    d.click("button", "Rename")
    d.expect("final.md", "words")


@task
def file_manager_moves_a_file_by_dragging(d):
    thunar(d)
    d.click("cell", "draft.txt")
    d.call("mouse_drag", ref=d.ref("cell", "draft.txt"), to_ref=d.ref("cell", "Archive"))
    d.expect("Archive/draft.txt", "words")
    assert not (d.folder / "draft.txt").exists()


@task
def file_manager_copies_a_file_by_dragging_with_ctrl(d):
    thunar(d)
    d.call("mouse_drag", on="draft.txt", to="Archive", modifiers=["ctrl"])
    d.expect("Archive/draft.txt", "words")
    assert (d.folder / "draft.txt").exists()


@task
def file_manager_gives_the_right_names_once_it_has_sorted(d):
    for name in "early.txt", "late.txt":
        (d.folder / name).write_text(name)
    thunar(d)
    assert re.search("late.txt.*draft.txt", d.on("Name"), re.S)
    d.on("draft.txt")
    d.keys("F2")
    d.type("final\n")
    d.expect("final.txt", "words")
    # The user sorts it back, and another chat has no earlier look to go by.
    d.call("mouse_move", on="Name")
    subprocess.run(["xdotool", "click", "1"], check=True)
    with Deskhand(d.program, "another chat") as other:
        assert "old names" in other.fails("mouse_click", on={"name": "early.txt"})
        other.on("early.txt")
        other.keys("F2")
        other.type("last\n")
    d.expect("last.txt", "early.txt")


@task
def file_manager_shuts_others_out_of_a_file(d):
    thunar(d)
    file = d.folder / "draft.txt"
    file.chmod(0o644)
    d.on("draft.txt")
    d.menu("File", "Properties")
    others = re.search(r"Others\n\W*Access:\n\W*combobox .* \[(e\d+)\]", d.on("Permissions"))[1]
    d.call("desktop_fill", fields=[{"ref": others, "value": "None"}])
    eventually("the new mode", lambda: file.stat().st_mode & 0o777 == 0o640, 10)


# LibreOffice Calc


def spreadsheet(d, rows):
    (d.folder / "sheet.csv").write_text(rows)
    d.launch("LibreOffice Calc", "sheet.csv")
    d.wait("Text Import")
    d.click("button", "OK")
    d.wait("Formula Tool Bar")


def save_spreadsheet(d, rows):
    d.keys("ctrl+s")
    d.expect("sheet.csv", rows)


@task
def spreadsheet_sums_a_column(d):
    spreadsheet(d, "tea,3\ncake,4.5\n")
    d.click("cell", "B2")
    d.keys("Down Home")
    assert re.search(r'"B3" \[e\d+\] value="7.5"', d.type("Total\t=B1+B2\n"))
    save_spreadsheet(d, "tea,3\ncake,4.5\nTotal,7.5\n")


@task
def spreadsheet_sorts_its_rows(d):
    spreadsheet(d, "3,c\n1,a\n2,b\n")
    d.click("cell", "A1")
    d.click("button", "Sort Descending")
    save_spreadsheet(d, "3,c\n2,b\n1,a\n")


@task
def spreadsheet_is_corrected_far_down(d):
    rows = [f"{number},x\n" for number in range(1, 5001)]
    spreadsheet(d, "".join(rows))
    d.keys("ctrl+End")
    d.click("cell", "B4998")
    d.type("42\n")
    rows[4997] = "4998,42\n"
    save_spreadsheet(d, "".join(rows))


# By pixels alone: the policy looks at screenshots with its own eyes, and gives coordinates.


def find(d, app, word):
    shot = d.result("screenshot", window=app)["content"][1]["data"]
    large = subprocess.run("convert - -colorspace Gray -resize 300% pgm:-".split(), input=base64.b64decode(shot), capture_output=True, check=True)
    read = subprocess.run("tesseract - - --psm 11 tsv".split(), input=large.stdout, capture_output=True, check=True, env={**os.environ, "OMP_THREAD_LIMIT": "1"})
    for row in csv.DictReader(io.StringIO(read.stdout.decode()), delimiter="\t", quoting=csv.QUOTE_NONE):
        if re.fullmatch(word, row["text"]):
            return {"x": (int(row["left"]) + int(row["width"]) // 2) // 3, "y": (int(row["top"]) + int(row["height"]) // 2) // 3}


def see(d, app, word):
    return eventually(word, lambda: find(d, app, word))


@task
def pixels_replace_a_word(d):
    (d.folder / "note.txt").write_text("\nmeet on Thursday morning\n")
    d.launch("mousepad", "note.txt")
    d.call("mouse_click", **see(d, "mousepad", "Thursday"), count=2)
    d.type("Friday")
    d.keys("ctrl+s")
    d.expect("note.txt", "\nmeet on Friday morning\n")


@task
def pixels_use_a_qt_menu(d):
    (d.folder / "note.txt").write_text("old")
    d.launch("featherpad", "note.txt")
    d.call("mouse_click", **see(d, "featherpad", "Edit"))
    d.call("mouse_click", **see(d, "featherpad", "Select"))
    d.type("new\n")
    d.keys("ctrl+s")
    d.expect("note.txt", "new\n")


@task
def pixels_rename_a_file(d):
    thunar(d)
    d.call("mouse_click", **see(d, "thunar", r"draft\.txt"))
    d.keys("F2")
    cancel = see(d, "thunar", "Cancel")
    d.keys("ctrl+a")
    d.type("final.txt")
    # The button beside Cancel, as the title says "Rename" too.
    d.call("mouse_click", x=cancel["x"] + 90, y=cancel["y"])
    d.expect("final.txt", "words")


# By names, in Writer, Calc, Impress, GTK 4, Qt and Chromium.


def opened(d, app, name):
    samples.write(d.folder)
    d.launch(app, name)
    return d.folder / name


@task
def writer_makes_a_phrase_bold(d):
    file = opened(d, "LibreOffice Writer", "terms.fodt")
    d.wait("ten days")
    for _ in range(2):  # The second time must not take it off again.
        d.call("select_text", text="the deposit")
        d.set({"Bold": True})
    d.keys("ctrl+s")
    bold = lambda: samples.styled(file, "text:span", "style:text-properties", "fo:font-weight")
    eventually("the bold words", lambda: bold() == [("the deposit", "bold")])


@task
def writer_does_not_count_from_the_middle_of_its_text(d):
    file = opened(d, "LibreOffice Writer", "rules.fodt")
    d.wait("Rule 2.")
    d.call("select_text", text="the key", occurrence=1)
    d.type("the card")
    assert "scrolled" in d.keys("ctrl+End")
    # The second in view is the third of the text.
    refusal = d.fails("select_text", text="Return", occurrence=2)
    d.call("select_text", text="Return", ref=re.search(r'(e\d+): after "Rule 299', refusal)[1])
    d.type("Keep")
    d.menu("Styles", "Heading 1")
    d.menu("Edit", "Undo")
    d.keys("ctrl+s")
    rules = lambda: [words for words in map(samples.words, samples.elements(file, "text:p")) if " the " in words]
    eventually("the new words", lambda: rules() == ["Rule 1. Return the card", "Rule 299. Keep the key", "Rule 300. Return the key"], 20)


@task
def writer_sets_the_spacing_and_the_page(d):
    file = opened(d, "LibreOffice Writer", "terms.fodt")
    d.wait("ten days")
    d.menu("Format", "Spacing", "Line Spacing: 2")
    d.menu("Format", "Page Style")
    d.on("Page")
    d.set({"Landscape": True, "Format:": "A5"})
    d.on("OK")
    d.keys("ctrl+s")
    spacing = lambda: [value for _, value in samples.styled(file, "text:p", "style:paragraph-properties", "fo:line-height")]
    eventually("the spacing", lambda: spacing() == ["200%", None, None])
    page = samples.elements(file, "style:page-layout-properties")[0]
    assert [page.get(samples.name(f"fo:page-{side}"))[:3] for side in ("width", "height")] == ["8.2", "5.8"]


@task
def writer_sets_the_font_from_its_toolbar(d):
    file = opened(d, "LibreOffice Writer", "terms.fodt")
    d.wait("ten days")
    d.call("select_text", text="ten days")
    d.set({"Font Size": "20", "Font Name": "DejaVu Sans", "Underline": True})
    d.keys("ctrl+s")
    style = lambda name: samples.styled(file, "text:span", "style:text-properties", name)
    eventually("the size", lambda: style("fo:font-size") == [("ten days", "20pt")], 20)
    assert style("style:font-name")[0][1].startswith("DejaVu Sans")
    assert style("style:text-underline-style") == [("ten days", "solid")]


@task
def writer_replaces_by_a_pattern_and_stops_at_a_correction(d):
    file = opened(d, "LibreOffice Writer", "terms.fodt")
    d.wait("ten days")
    assert "heading=1" in d.menu("Styles", "Heading 1")
    if "Regular expressions" not in d.menu("Edit", "Find and Replace"):
        d.on("Other options")
    d.set({"Find": "d[ae]p?[oy]s(it)?", "Replace": "X", "Regular expressions": True})
    d.on("Replace All")
    d.on("Close")
    d.keys("ctrl+End")
    d.type('\nSigned: "Ada" -- for the hall.\n')
    assert 'NOT hold "See teh plan."' in d.fails("type", text="See teh plan.\n")
    d.keys("ctrl+s")
    eventually("the new words", lambda: "We return the X within ten X." in map(samples.words, samples.elements(file, "text:p")), 20)
    assert "Page 1 of 1" in d.call("desktop_snapshot")


@task
def calc_takes_what_is_typed_and_cells_by_their_names(d):
    file = opened(d, "LibreOffice Calc", "costs.fods")
    d.wait("Jam")
    d.menu("View", "Freeze Cells", "Freeze First Row")
    # Calc would complete these to Cake and Tea.
    d.call("type", on="A5", text="Ca\t1\nte\t0.5\n")
    assert "formula=SUM(B2…" in d.set({"B7": "=SUM(B2:B6)", "A7": "J"})
    assert re.search(r'"B7" .* formula=SUM\(B2:B6\)', d.on("B7"))
    d.call("desktop_fill", fields=[{"on": {"row": "Jam", "column": "Cost"}, "value": 12}, {"on": "A300", "value": "End"}])
    assert '"A1"' in d.call("desktop_snapshot")
    d.call("scroll", direction="up", amount=30)
    assert "not in view" in d.fails("type", text="Ca\n")
    assert 'holds "7", NOT "007"' in d.fails("type", on="B300", text="007\n")
    d.keys("ctrl+s")
    rows = [["Item", "Cost"], ["Tea", "3"], ["Cake", "4.5"], ["Jam", "12"], ["Ca", "1"], ["te", "0.5"], ["J", "21"], ["End", "7"]]
    eventually("the rows", lambda: samples.cells(file) == rows, 20)


@task
def calc_tells_of_a_figure_that_its_column_hides(d):
    opened(d, "LibreOffice Calc", "costs.fods")
    d.wait("Jam")
    hidden = lambda text: re.findall(r'"(\w+)" \[e\d+\][^|\n]* shown-as-###', text)
    d.set({"B2": "123456789", "B3": "888", "B4": "444"})
    d.on("B2:B3")
    d.menu("Format", "Number Format", "Currency")
    d.menu("Format", "Columns", "Width")
    d.keys("ctrl+a")
    d.type("2 cm\n")
    assert hidden(d.call("desktop_snapshot")) == ["B2"]
    d.menu("Format", "Columns", "Optimal Width")
    d.on("OK")
    assert not hidden(d.call("desktop_snapshot"))


@task
def calc_shows_the_cells_above_a_merged_one(d):
    opened(d, "LibreOffice Calc", "costs.fods")
    d.wait("Jam")
    d.on("A12:D19")
    d.on("Merge Cells")
    assert 'value="4.5"' in d.call("desktop_snapshot")


@task
def calc_adds_a_total_and_renames_the_sheet(d):
    file = opened(d, "LibreOffice Calc", "costs.fods")
    d.wait("Jam")
    d.on("A4")
    d.keys("Down")
    assert re.search(r'"B5" \[e\d+\] value="9.5".* formula=B2\+B3\+B4', d.type("Total\t=B2+B3+B4\n"))
    d.menu("Sheet", "Rename Sheet")
    d.type("Costs\n")
    d.keys("ctrl+s")
    total = lambda: samples.elements(file, "table:table[@table:name='Costs']//table:table-cell[@table:formula]")
    assert [samples.words(cell) for cell in eventually("the total", total)] == ["9.5"]


@task
def calc_outlives_a_cancelled_chart(d):
    file = opened(d, "LibreOffice Calc", "costs.fods")
    d.wait("Jam")
    d.menu("Insert", "Chart")
    d.wait("Chart Type")
    d.on("Cancel")
    d.menu("View", "Freeze Cells", "Freeze First Row")
    d.keys("ctrl+s")
    eventually("the frozen row", lambda: re.search('"VerticalSplitMode"[^>]*>2<', file.read_text()))
    assert not samples.elements(file, "draw:object")


@task
def impress_corrects_a_slide(d):
    file = opened(d, "LibreOffice Impress", "talk.fodp")
    d.wait("Slide 3")
    d.on("Slide 2")
    d.call("select_text", text="2025")
    d.type("2026")
    d.keys("ctrl+s")
    titles = lambda: [samples.words(box) for box in samples.elements(file, "draw:page/draw:frame/draw:text-box")]
    eventually("the new year", lambda: titles() == ["Welcome", "Results for 2026", "Thanks"])


def changes_the_second_day(d, app, *save):
    opened(d, app, "minutes.txt")
    d.wait("figures")
    d.call("select_text", text="Monday", occurrence=2)
    d.type("Friday")
    d.menu(*save)
    d.expect("minutes.txt", "Meet on Monday.\nBring the Friday figures.\n")


@task
def gtk_4_editor_changes_one_of_two_words(d):
    changes_the_second_day(d, "org.gnome.TextEditor", "Menu", "Save")


@task
def qt_editor_changes_one_of_two_words(d):
    changes_the_second_day(d, "featherpad", "File", "Save")


@task
def qt_editor_tells_its_current_tab_from_the_focus(d):
    opened(d, "featherpad", "minutes.txt")
    d.wait("figures")
    d.keys("ctrl+n")
    d.on("minutes.txt")
    tabs = re.findall(r'tab "(.*?)" \[e\d+\] *(.*)', d.call("desktop_snapshot"))
    assert tabs == [("minutes.txt", "selected"), ("Untitled", "")], tabs


@task
def qt_form_takes_an_option_that_is_out_of_view(d):
    samples.write(d.folder)
    d.launch(str(d.folder / "form"))
    d.call("desktop_fill", fields=[{"on": {"role": "combobox"}, "value": "Room 33"}])
    d.expect("room.txt", "Room 33")


@task
def qt_viewer_takes_a_zoom_that_it_does_not_list(d):
    samples.write(d.folder)
    assert "100 %" not in d.launch(str(d.folder / "viewer"))
    d.set({"Tab width": 6})
    d.call("desktop_fill", fields=[{"on": {"role": "combobox", "under": "Zoom"}, "value": "150 %"}])
    d.expect("view.txt", "150 %,6")


@task
def chromium_fills_in_a_page(d):
    samples.write(d.folder)
    # It may reach no host, and as root it has no sandbox.
    alone = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking", "--disable-component-update"]
    plain = ["--no-first-run", "--disable-gpu", "--password-store=basic"] + ["--no-sandbox"] * (os.getuid() == 0)
    d.launch("chromium", *alone, *plain, "order.html")
    d.wait("Order cakes")
    d.set({"Name": "Zoë", "Size": "Large", "Gift wrap": True})
    d.on("Save order")
    d.expect(Path.home() / "Downloads/order.txt", "name=Zo%C3%AB&size=Large&gift=on")


# In apps without a tree. Their plug-ins, lists and message boxes must count as the app itself.


def app_of(report):
    return re.search(r"Opened: window \d+, (\S+) “", report)[1]


@task
def gimp_scales_a_picture_and_exports_it(d):
    opened(d, "gimp", "photo.png")
    d.call("wait", text="640x480", duration=90)
    d.keys("alt+i")
    d.keys("s")
    d.wait("Scale Image")
    d.type("320\t")
    d.keys("alt+s")
    d.wait("320x240")
    d.keys("ctrl+shift+e")
    d.wait("Export Image")
    d.keys("ctrl+a")
    assert "as JPEG" in d.type("small.jpg\n")
    assert "Pressed Return in gimp" in d.keys("Return")
    eventually("the picture", lambda: samples.identify(d.folder / "small.jpg", "%m %wx%h") == "JPEG 320x240")


@task
def tk_form_is_filled_in_by_its_picture(d):
    samples.write(d.folder)
    d.launch(str(d.folder / "booker"))
    click = lambda x, y: d.call("mouse_click", x=x, y=y)
    d.call("screenshot", window="booker")
    click(240, 54)
    d.type("Ada")
    click(353, 104)
    assert "Greyed" not in d.call("screenshot", window="booker")
    assert "in booker" in click(150, 162)
    assert app_of(click(240, 153)) == "booker"
    d.keys("alt+y")
    d.expect("booking.txt", "Ada,Suite")


def main(program, *wanted):
    start_desktop()
    chosen = [policy for policy in TASKS if not wanted or any(word in policy.__name__ for word in wanted)]
    failed, questions, calls = 0, 0, 0
    for policy in chosen:
        started = time.monotonic()
        with Deskhand(program, policy.__name__) as deskhand:
            try:
                policy(deskhand)
                asked = deskhand.questions
                assert len(asked) == deskhand.apps, f"one question for each app, but it asked for {asked}"
                questions += len(asked)
                calls += len(deskhand.transcript) - len(asked)
                print(f"ok      {policy.__name__} ({time.monotonic() - started:.0f} s)")
            except (AssertionError, TypeError) as error:
                failed += 1
                print(f"FAILED  {policy.__name__}: {error}", *deskhand.transcript[-3:], sep="\n")
    print(f"{len(chosen) - failed} of {len(chosen)} tasks passed, with {calls} calls and {questions} questions: one for each app")
    return 1 if failed or not chosen else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
