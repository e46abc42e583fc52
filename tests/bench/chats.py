#!/usr/bin/env python3
"""Times the real window on a store of 10,000 chats, beside a small store in the same run.

Usage: tests/bench/chats.py target/release/deskhand-app [ROUNDS]
It fails if opening, searching, typing or scrolling takes more than twice as long in the large one.
"""

import contextlib
import itertools
import json
import os
import random
import signal
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MIGRATIONS = Path(__file__).resolve().parents[2] / "src-tauri/crates/core/store/src/migrations"
# Chats, and messages in the longest. The small one still fills the list and the transcript.
STORES = {"small": (50, 20), "large": (10_000, 10_000)}
MESSAGES_IN_A_CHAT = 6
MOST = 2

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("etaoinshrdlucmfwyp", k=CHANCE.randint(3, 9))) for _ in range(20_000)]
# As in real text, a word's frequency falls with its rank.
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
SEARCHES = {
    "Search: one letter": [word[0] for word in WORDS[:8]],
    "Search: the commonest words": WORDS[:8],
    "Search: two words": [f"{WORDS[at]} {WORDS[at + 10]}" for at in range(8)],
    "Search: a rarer word": WORDS[100:108],
}

# Gives the milliseconds from `act` to the end of the first frame in which `done` holds.
PAGE = """
window.painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
window.timed = async (act, done) => {
  await new Promise((rested) => setTimeout(rested, 150 + Math.random() * 17));
  const start = performance.now();
  act();
  await new Promise((seen) => {
    const watcher = new MutationObserver(() => done() && seen(watcher.disconnect()));
    watcher.observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  await painted();
  return performance.now() - start;
};
window.$ = (css) => document.querySelector(css);
window.enter = (css, value) => Object.assign($(css), { value }).dispatchEvent(new Event('input', { bubbles: true }));
"""
OPEN = "return timed(() => $(`nav [title='${args[0]}']`).click(), () => $('h1').innerText === args[0] && $('[data-turn]'))"
SEARCH = """
const time = await timed(() => enter('[role=search] input', args[0]), () => $('nav mark') || $('nav .blank'));
await timed(() => enter('[role=search] input', ''), () => $('nav h2'));
return time"""
SEND = """
enter('textarea', 'Go on');
await painted();
return timed(() => $('[aria-label=Send]').click(), () => $('.turn:last-of-type [data-role=assistant]')?.textContent.startsWith('Streaming'))"""
WATCH_KEYS = """
window.keys = [];
$('textarea').focus();
addEventListener('keydown', ({ timeStamp }) => painted().then(() => keys.push(performance.now() - timeStamp)))"""
SCROLL = """
const [view, frames] = [$('[aria-label=Conversation]'), []];
for (let last = performance.now(); frames.length < 80 && view.scrollTop > 0; last = performance.now()) {
  view.scrollTop -= 80;
  await new Promise(requestAnimationFrame);
  frames.push(performance.now() - last);
}
return frames"""


def sentence(words):
    return " ".join(CHANCE.choices(WORDS, cum_weights=ZIPF, k=words))


def answer():
    code = "".join(f"{sentence(1)} = {sentence(1)}({line})\n" for line in range(6))
    return f"{sentence(40)} **{sentence(2)}**\n\n```python\n{code}```\n\n"


def fill(folder, chats, longest):
    """Writes the journal in an early format, from which Deskhand derives its index and the rest."""
    folder.mkdir()
    db = sqlite3.connect(folder / "journal.db")
    schema = [line for number in (1, 2) for line in (MIGRATIONS / f"{number}.sql").read_text().splitlines()]
    # Python's SQLite may be too old for that option.
    db.executescript("\n".join(line for line in schema if "secure-delete" not in line) + "PRAGMA user_version = 2;")
    usage = {"input_tokens": 100, "cached_tokens": 0, "output_tokens": 50}
    reply = {"type": "assistant_message", "reasoning": "", "calls": [], "model": "m", "usage": usage, "raw": None}
    for number in range(chats):
        age = chats - number
        title, at = {1: "Longest", 2: "Other"}.get(age, sentence(4)), int(time.time() - age * 3600) * 1000
        db.execute(
            "INSERT INTO chats (id, is_conversation, is_draft, title, workspace, preset, created_at, updated_at)"
            """ VALUES (?, 1, 0, ?, ?, '"ask"', ?, ?)""",
            (f"c{number}", title, str(Path.home()), at, at),
        )
        for turn in range((longest if age == 1 else MESSAGES_IN_A_CHAT) // 2):
            events = [
                {"type": "user_message", "text": sentence(15)},
                {**reply, "text": answer()},
                {"type": "turn_ended", "ending": {"reason": "done"}},
            ]
            db.executemany(
                "INSERT INTO events (chat, seq, turn, at, type, event) VALUES (?, ?, ?, ?, ?, ?)",
                [(f"c{number}", 3 * turn + n, turn + 1, at, it["type"], json.dumps(it)) for n, it in enumerate(events, 1)],
            )
    db.commit()
    db.close()


class Model(BaseHTTPRequestHandler):
    """Streams 50 pieces a second until it is stopped."""

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        if not self.path.endswith("/chat/completions"):
            return self.send_error(404)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        text = "Streaming " + "".join(answer() for _ in range(100))
        try:
            for at in range(0, len(text), 10):
                event = {"choices": [{"index": 0, "delta": {"content": text[at : at + 10]}}]}
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
                time.sleep(0.02)
        except OSError:
            pass

    def log_message(self, *_):
        pass


class Window:
    def __init__(self, program, home, arguments):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        environment = {"TAURI_WEBVIEW_AUTOMATION": "true", "DESKHAND_HOME": str(home), "DESKHAND_DISCOVER": ""}
        self.driver = subprocess.Popen(["WebKitWebDriver", f"--port={port}"], env=os.environ | environment, process_group=0)
        self.address = f"http://127.0.0.1:{port}/session"
        while socket.socket().connect_ex(("127.0.0.1", port)):
            time.sleep(0.05)
        self.launched = time.perf_counter()
        wishes = {"webkitgtk:browserOptions": {"binary": program, "args": arguments}, "timeouts": {"script": 600_000}}
        self.address += "/" + self.ask("POST", "", {"capabilities": {"alwaysMatch": wishes}})["sessionId"]

    def ask(self, method, path, body=None):
        request = urllib.request.Request(self.address + path, body and json.dumps(body).encode(), method=method)
        with urllib.request.urlopen(request, timeout=600) as response:
            return json.load(response)["value"]

    def run(self, script, *args):
        whole = f"return (async (...args) => {{ {script} }})(...arguments)"
        return self.ask("POST", "/execute/sync", {"script": whole, "args": args})

    def wait_for(self, css):
        deadline = time.monotonic() + 600
        while not self.run("return !!document.querySelector(args[0])", css):
            assert time.monotonic() < deadline, f"{css} never came"
            time.sleep(0.01)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # The app can outlive its driver, and would then keep the next one from starting.
        os.killpg(self.driver.pid, signal.SIGKILL)
        self.driver.wait()


def measure(window, times):
    window.wait_for("body:has(textarea) nav [title=Longest]")
    times["Start, to the list and the composer"].append(1000 * (time.perf_counter() - window.launched))
    window.run(PAGE)
    for _ in range(8):
        window.run(OPEN, "Other")
        times["Open the longest chat"].append(window.run(OPEN, "Longest"))
    for name, queries in SEARCHES.items():
        times[name] += [window.run(SEARCH, query) for query in queries]
    times["(Send, to the reply's first word)"].append(window.run(SEND))
    window.run(WATCH_KEYS)
    subprocess.run(["xdotool", "type", "--delay", "160", sentence(20)[:60]], check=True)
    times["A key during a stream"] += window.run("await painted(); return keys")
    times["A frame of scrolling during a stream"] += window.run(SCROLL)
    window.run("$('[aria-label=Stop]').click(); enter('textarea', '')")
    window.wait_for("[data-state=idle]")


@contextlib.contextmanager
def private_desktop():
    """A display and a home of its own, and no bus."""
    display = subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            own = {"PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home, "LANG": "C.UTF-8"}
            os.environ.clear()
            os.environ.update(own, DISPLAY=f":{int(display.stdout.readline())}", DBUS_SESSION_BUS_ADDRESS="disabled:")
            subprocess.Popen(["openbox"], stderr=subprocess.DEVNULL)
            yield
    finally:
        display.terminate()


@private_desktop()
def main():
    program, rounds = os.path.realpath(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 5
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    arguments = ["-m", "compatible/m", "--base-url", f"http://127.0.0.1:{model.server_port}/v1"]
    times = {name: defaultdict(list) for name in STORES}
    for name, size in STORES.items():
        fill(Path.home() / name, *size)
        with Window(program, Path.home() / name, arguments) as window:
            window.wait_for("nav [title=Longest]")
            print(f"The {name} store was indexed and shown in {time.perf_counter() - window.launched:.1f} s.")
    for name in [*STORES] * rounds:
        with Window(program, Path.home() / name, arguments) as window:
            measure(window, times[name])

    print(f"{'Median ms (90th percentile)':40}{'small':>14}{'large':>14}{'ratio':>7}")
    missed = []
    for what in times["small"]:
        small, large = (sorted(times[name][what]) for name in STORES)
        ratio = statistics.median(large) / statistics.median(small)
        cells = (f"{statistics.median(all_):.0f} ({all_[int(len(all_) * 0.9)]:.0f})" for all_ in (small, large))
        print(f"{what:40}{''.join(f'{cell:>14}' for cell in cells)}{ratio:7.2f}")
        # A model must be sent the whole chat, so that line only informs.
        missed += [what] if ratio > MOST and not what.startswith("(") else []
    sys.exit(f"More than {MOST} times: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
