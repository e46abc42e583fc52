#!/usr/bin/env python3
"""The time that saving a routine takes, proof included, for chats of 300 and of 3,000 calls."""

import argparse
import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

Call = tuple[str, dict[str, object]]
target = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).resolve().parents[2] / "target"))
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--deskhand", default=target / "release/deskhand")
options = parser.parse_args()
IN_A_STEP = 50


def unrelated(folder: Path, count: int) -> list[Call]:
    return [("file_write", {"path": f"n{i}.txt", "content": f"Note {i * 7}"}) for i in range(count)]


def for_each_row(folder: Path, count: int) -> list[Call]:
    rows = "".join(f"Name{i},{i * 7}.50\n" for i in range(count))
    (folder / "a.csv").write_text("Name,Due\n" + rows)
    letters = [{"path": f"Name{i}.txt", "content": f"Due: {i * 7}.50"} for i in range(count)]
    return [("csv_read", {"path": "a.csv", "limit": count})] + [("file_write", it) for it in letters]


def reading_and_writing(folder: Path, count: int) -> list[Call]:
    calls: list[Call] = []
    for i in range(count // 2):
        calls.append(("calculator", {"expression": f"{i} * 1013"}))
        calls.append(("file_write", {"path": f"n{i}.txt", "content": f"Sum {i * 1013}"}))
    return calls


def seconds(chat: Callable[[Path, int], list[Call]], count: int) -> float:
    with tempfile.TemporaryDirectory(dir=target) as home:
        folder = Path(home, "work")
        folder.mkdir()
        left = list(enumerate(chat(folder, count)))

        class Script(BaseHTTPRequestHandler):
            def log_message(self, *_: object) -> None:
                pass

            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                now = [left.pop(0) for _ in left[:IN_A_STEP] if body.get("tools")]
                calls = [
                    {"index": at, "id": f"c{n}", "function": {"name": name, "arguments": json.dumps(it)}}
                    for at, (n, (name, it)) in enumerate(now)
                ]
                delta = {"tool_calls": calls} if calls else {"content": "Done."}
                chunk = json.dumps({"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]})
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                self.wfile.write(f"data: {chunk}\n\ndata: [DONE]\n\n".encode())

        def deskhand(*args: str) -> str:
            command = [Path(options.deskhand).resolve(), *args]
            env = {"PATH": os.environ["PATH"], "HOME": home}
            return subprocess.run(
                command, cwd=folder, env=env, capture_output=True, text=True, check=True
            ).stdout

        server = ThreadingHTTPServer(("127.0.0.1", 0), Script)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = ["-m", "compatible/scripted", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]
        deskhand("run", "Do it", "--auto", "--max-steps", str(count), *model)
        server.shutdown()
        assert not left, "The chat ended early."
        latest = json.loads(deskhand("chats", "list", "--json"))[0]["id"]
        times = []
        for _ in range(3):
            started = time.perf_counter()
            deskhand("routine", "save", "job", "--replace", "--chat", latest)
            times.append(time.perf_counter() - started)
        return min(times)


print("| Chat | 300 calls | 3,000 calls | Growth |\n|---|--:|--:|--:|")
for chat in (unrelated, for_each_row, reading_and_writing):
    small, large = (seconds(chat, count) for count in (300, 3000))
    name = chat.__name__.replace("_", " ").capitalize()
    print(f"| {name} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |", flush=True)
