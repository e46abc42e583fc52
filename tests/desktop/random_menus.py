"""Seeded random menu and dialog actions in LibreOffice, with every report read. It must not crash.

Usage: random_menus.py DESKHAND [ACTIONS [SEED]]
"""

import random
import sys

import samples
from client import Deskhand, start_desktop

# None of these prints, saves, or starts another program.
SHARED = "Edit/Undo;Edit/Redo;Edit/Select All;Edit/Cut;Edit/Paste;Insert/Chart;Insert/Comment;Format/Character"
APPS = [
    ("LibreOffice Calc", "costs.fods", "Format/Cells;Data/Sort;Sheet/Insert Sheet;Sheet/Insert Rows/Rows Above;Data/AutoFilter;View/Split Window;View/Freeze Rows and Columns"),
    ("LibreOffice Writer", "terms.fodt", "Format/Paragraph;Table/Insert Table;Insert/Page Break;Insert/Frame/Frame;Insert/Section;View/Web;View/Normal"),
    ("LibreOffice Impress", "talk.fodp", "Slide/New Slide;Slide/Duplicate Slide;Slide/Delete Slide;Insert/Table;View/Outline;View/Normal"),
]
KEYS = ["Escape", "Escape", "Down", "Tab", "Delete", "ctrl+z"]


def hangs(d):
    """On a busy machine it may only be slow."""
    return all(d.attempt("desktop_snapshot").get("isError") for _ in range(6))


def main(program, actions="150", seed="1"):
    start_desktop()
    dice, left, crashes, made, rounds = random.Random(int(seed)), int(actions), 0, 0, 0
    while left:
        app, name, own = APPS[rounds % len(APPS)]
        rounds += 1
        paths = [path.split("/") for path in f"{SHARED};{own}".split(";")]
        with Deskhand(program, f"round{rounds}") as d:
            samples.write(d.folder)
            d.launch(app, name)
            if name == "costs.fods":
                d.set({"B5": "=SUM(B2:B4)"})
                d.on("B5")
            nodes, may_have_moved = "", True
            for _ in range(min(left, 50)):
                left -= 1
                if may_have_moved:
                    nodes = d.attempt("desktop_snapshot")["content"][0]["text"]
                answers = [name for name in ("Cancel", "OK", "Finish", "Insert") if f'button "{name}" [' in nodes]
                if "menubar" not in nodes:
                    call = ("mouse_click", {"on": {"role": "button", "name": dice.choice(answers)}}) if answers else ("key", {"keys": "Escape"})
                else:
                    call = dice.choice([("menu", {"path": dice.choice(paths)})] * 2 + [("key", {"keys": dice.choice(KEYS)})])
                result = d.attempt(call[0], **call[1])
                text = nodes + result["content"][0]["text"]
                may_have_moved = result.get("isError") or "window " in result["content"][0]["text"] or "menubar" not in nodes
                made += not result.get("isError")
                if "libreoffice has crashed" in text or "libreoffice has ended" in text or ("not answer" in text and hangs(d)):
                    crashes += 1
                    print(f"{app} crashed or hung after:", *(entry[:300] for entry in d.transcript[-12:]), sep="\n")
                    break
        print(f"{int(actions) - left} actions, {made} of them possible; {crashes} crashes")
    return 1 if crashes or not made else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
