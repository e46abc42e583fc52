"""Deskhand's desktop tools as a model has them, over MCP."""

import json
import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

# LibreOffice without its tip of the day, or its question about saving as CSV.
OFFICE = """<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Save/Document"><prop oor:name="WarnAlienFormat"><value>false</value></prop></item>
</oor:items>"""


def eventually(what, check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


def start_desktop():
    ready = Path.home() / "ready"
    subprocess.Popen(["openbox", "--sm-disable", "--startup", f"touch {ready}"], **QUIET)
    eventually("openbox", ready.exists)


class Deskhand:
    """One chat, with a new workspace. The apps that it launched end with it.

    With no window, a question is a denial that names its rules. Each is answered with those, and counted.
    """

    def __init__(self, program, name):
        self.folder = Path.home() / name
        self.folder.mkdir()
        self.program, self.transcript, self.questions, self.apps = program, [], [], 0
        # Settings of its own, so that no app offers to restore what an earlier task left.
        settings = Path.home() / f".{name}"
        own = {f"XDG_{kind}_HOME": str(settings / kind) for kind in ("CONFIG", "DATA", "CACHE")}
        office = settings / "CONFIG/libreoffice/4/user"
        office.mkdir(parents=True)
        (office / "registrymodifications.xcu").write_text(OFFICE)
        # Apps must read their settings where the bus's one settings daemon writes them.
        shared = Path.home() / ".config/dconf"
        shared.mkdir(parents=True, exist_ok=True)
        (settings / "CONFIG/dconf").symlink_to(shared)
        self.env = {**os.environ, **own}
        self.server = subprocess.Popen(
            [program, "mcp"],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        client = {"name": "tasks", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.stdin.close()
        self.server.wait()
        # Each leads a process group, and started in the workspace.
        groups = set()
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if (process / "cwd").readlink().is_relative_to(self.folder):
                    groups.add(os.getpgid(int(process.name)))
            except OSError:
                pass
        for group in groups - {os.getpgrp()}:
            os.killpg(group, signal.SIGKILL)

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def request(self, method, **params):
        self.send(id=1, method=method, params=params)
        while "id" not in (reply := json.loads(self.server.stdout.readline())):
            pass
        return reply["result"]

    def attempt(self, tool, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        text = result["content"][0]["text"]
        self.transcript.append(f"> {tool} {arguments}\n{text}")
        asked = re.search("(--allow .*) to permit it", text) if text.startswith("Denied") else None
        rules = shlex.split(asked[1])[1::2] if asked else []
        if not rules or rules in self.questions:
            return result
        self.questions.append(rules)
        for rule in rules:
            subprocess.run([self.program, "rules", "allow", rule], cwd=self.folder, env=self.env, check=True, **QUIET)
        return self.attempt(tool, **arguments)

    def result(self, tool, **arguments):
        result = self.attempt(tool, **arguments)
        assert not result.get("isError"), result["content"][0]["text"]
        return result

    def fails(self, tool, **arguments):
        result = self.attempt(tool, **arguments)
        assert result.get("isError"), result["content"][0]["text"]
        return result["content"][0]["text"]

    def call(self, tool, **arguments):
        return self.result(tool, **arguments)["content"][0]["text"]

    def launch(self, name, *args):
        self.apps += 1
        return self.call("app_launch", name=name, args=args)

    def keys(self, keys):
        return self.call("key", keys=keys)

    def type(self, text):
        return self.call("type", text=text)

    def wait(self, text):
        return self.call("wait", text=text, duration=90)

    def ref(self, role, name):
        """The first control of this role whose name matches, once there is one."""
        pattern = re.compile(rf'(?:^ *{role}|row:|\|) "?{name}"? \[(e\d+)\]', re.M)
        return eventually(f"{role} {name}", lambda: pattern.search(self.call("desktop_snapshot")), 20)[1]

    def click(self, role, name, **how):
        return self.call("mouse_click", ref=self.ref(role, name), **how)

    def menu(self, *path, **how):
        return self.call("menu", path=path, **how)

    def on(self, name, **how):
        return self.call("mouse_click", on={"name": name}, **how)

    def set(self, fields):
        return self.call("desktop_fill", fields=[{"on": {"name": name}, "value": value} for name, value in fields.items()])

    def fill(self, *fields):
        return self.call("desktop_fill", fields=[{"ref": self.ref(role, name), "value": value} for role, name, value in fields])

    def expect(self, name, content):
        file = self.folder / name
        try:
            eventually(name, lambda: file.exists() and file.read_text() == content, 30)
        except AssertionError:
            raise AssertionError(f"{name} holds {file.read_text() if file.exists() else None!r}, not {content!r}") from None
