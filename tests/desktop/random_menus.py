"""Seeded random menu and dialog actions in LibreOffice, with every report read.

The control gives a fresh LibreOffice the same keys and clicks, with nobody reading its tree. Deskhand
must not crash or hang it more often than that.

Usage: random_menus.py DESKHAND [ACTIONS [SEED]]
"""

import random
import subprocess
import sys
import time
from collections import Counter

import samples
from client import QUIET, Deskhand, eventually, start_desktop
from witness import LONGEST_GAP, Witness

# None of these prints, saves, or starts another program.
SHARED = "Edit/Undo;Edit/Redo;Edit/Select All;Edit/Cut;Edit/Paste;Insert/Chart;Insert/Comment;Format/Character"
APPS = [
    ("LibreOffice Calc", "costs.fods", "Format/Cells;Data/Sort;Sheet/Insert Sheet;Sheet/Insert Rows/Rows Above;Data/AutoFilter;View/Split Window;View/Freeze Rows and Columns"),
    ("LibreOffice Writer", "terms.fodt", "Format/Paragraph;Table/Insert Table;Insert/Page Break;Insert/Frame/Frame;Insert/Section;View/Web;View/Normal"),
    ("LibreOffice Impress", "talk.fodp", "Slide/New Slide;Slide/Duplicate Slide;Slide/Delete Slide;Insert/Table;View/Outline;View/Normal"),
]
KEYS = ["Escape", "Escape", "Down", "Tab", "Delete", "ctrl+z"]


def choose(dice, nodes, paths):
    if "menubar" in nodes:
        return dice.choice([("menu", {"path": dice.choice(paths)})] * 2 + [("key", {"keys": dice.choice(KEYS)})])
    answers = [name for name in ("Cancel", "OK", "Finish", "Insert") if f'button "{name}" [' in nodes]
    return ("mouse_click", {"on": {"role": "button", "name": dice.choice(answers)}}) if answers else ("key", {"keys": "Escape"})


def with_deskhand(d, witness, dice, app, count, tally):
    """Gives the input of each step, with the windows that were open after it."""
    program, name, own = app
    paths = [path.split("/") for path in f"{SHARED};{own}".split(";")]
    d.launch(program, name)
    d.wait("Format")
    pid, steps = witness.pid(), [([], witness.titles())]
    witness.input()
    if name == "costs.fods":
        d.set({"B5": "=SUM(B2:B4)"})
        d.on("B5")
    nodes, may_have_moved = "", True
    for _ in range(count):
        if may_have_moved:
            nodes = d.attempt("desktop_snapshot")["content"][0]["text"]
        tool, arguments = choose(dice, nodes, paths)
        result = d.attempt(tool, **arguments)
        text, fate = result["content"][0]["text"], witness.fate(pid)
        may_have_moved = result.get("isError") or "window " in text or "menubar" not in nodes
        steps.append((witness.input(), witness.titles()))
        tally.update({"actions": 1, "possible": not result.get("isError"), "slow": "not answer" in text and not fate})
        if fate:
            tally["with Deskhand"] += 1
            print(f"{program} {fate} after:", *(entry[:300] for entry in d.transcript[-12:]), sep="\n")
            break
    return steps


def control(d, witness, app, steps, tally):
    subprocess.Popen(["libreoffice", app[1]], cwd=d.folder, env={**d.env, "NO_AT_BRIDGE": "1"}, start_new_session=True, **QUIET)
    eventually("the document", lambda: witness.titles() == steps[0][1], 300)
    pid = witness.pid()
    time.sleep(3)
    for events, titles in steps[1:]:
        witness.replay(events, pid)
        for _ in range(5 if events else 0):
            time.sleep(LONGEST_GAP)
            if witness.fate(pid) or witness.titles() == titles:
                break
        if fate := witness.fate(pid):
            tally["in the control"] += 1
            return print(f"{app[0]} {fate} in the control")
        tally["in step"] += witness.titles() == titles


def main(program, actions="150", seed="1"):
    start_desktop()
    witness, dice, tally, rounds = Witness(), random.Random(int(seed)), Counter(), 0
    while left := int(actions) - tally["actions"]:
        app = APPS[rounds % len(APPS)]
        rounds += 1
        with Deskhand(program, f"round{rounds}") as d:
            samples.write(d.folder)
            steps = with_deskhand(d, witness, dice, app, min(left, 50), tally)
        eventually("its windows to go", lambda: not witness.windows())
        # Only for its folder and settings: it gets no call.
        with Deskhand(program, f"control{rounds}") as d:
            samples.write(d.folder)
            control(d, witness, app, steps, tally)
        eventually("its windows to go", lambda: not witness.windows())
        print(
            "{actions} actions, {possible} of them possible, {slow} slow to be answered. Crashes and hangs: {with Deskhand} with Deskhand, "
            "{in the control} in the control, which had the same windows after {in step} actions".format_map(tally)
        )
    return 1 if tally["with Deskhand"] > tally["in the control"] or not tally["possible"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
