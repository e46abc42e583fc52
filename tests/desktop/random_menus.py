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
    ("LibreOffice Calc", "costs.fods", "Format/Cells;Data/Sort;Sheet/Insert Sheet;Sheet/Insert Rows/Rows Above;Data/AutoFilter;View/Split Window"),
    ("LibreOffice Writer", "terms.fodt", "Format/Paragraph;Table/Insert Table;Insert/Page Break;Insert/Frame/Frame;Insert/Section;View/Web;View/Normal"),
    ("LibreOffice Impress", "talk.fodp", "Slide/New Slide;Slide/Duplicate Slide;Slide/Delete Slide;Insert/Table;View/Outline;View/Normal"),
]
KEYS = ["Escape", "Escape", "Down", "Tab", "Delete", "ctrl+z"]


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
            for _ in range(min(left, 50)):
                left -= 1
                nodes = d.request("tools/call", name="desktop_snapshot", arguments={})["content"][0]["text"]
                answers = [name for name in ("Cancel", "OK", "Finish", "Insert") if f'button "{name}" [' in nodes]
                if "menubar" not in nodes:
                    call = ("mouse_click", {"on": {"role": "button", "name": dice.choice(answers)}}) if answers else ("key", {"keys": "Escape"})
                else:
                    call = dice.choice([("menu", {"path": dice.choice(paths)})] * 2 + [("key", {"keys": dice.choice(KEYS)})])
                result = d.request("tools/call", name=call[0], arguments=call[1])
                text = nodes + result["content"][0]["text"]
                made += not result.get("isError")
                d.transcript.append(f"{call}")
                if any(f"libreoffice {words}" in text for words in ("has crashed", "has ended", "did not answer", "does not answer")):
                    crashes += 1
                    print(f"{app} crashed or hung after:", *d.transcript[-6:], sep="\n")
                    break
        print(f"{int(actions) - left} actions, {made} of them possible; {crashes} crashes")
    return 1 if crashes or not made else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
