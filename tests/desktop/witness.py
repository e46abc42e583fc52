"""What X and Linux tell of an app, without its accessibility tree: the input that it gets, and whether it lives."""

import select
import threading
import time
from pathlib import Path

from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import record, xtest
from Xlib.protocol import event, rq

# Seconds of silence that make a hang, not counting those spent waiting for a processor.
HANG = 60
# Longer than a double click, and than a submenu takes to open.
LONGEST_GAP = 0.6


class Witness:
    def __init__(self):
        self.x, self.events = Display(), []
        self.root = self.x.screen().root
        self.root.change_attributes(event_mask=X.SubstructureNotifyMask)
        threading.Thread(target=self.record, daemon=True).start()

    def record(self):
        def note(reply):
            data = reply.data if reply.category == record.FromServer else b""
            while data:
                seen, data = rq.EventField(None).parse_binary_value(data, x.display, None, None)
                self.events.append(seen)

        x = Display()
        kinds = dict.fromkeys(["core_requests", "core_replies", "delivered_events", "errors"], (0, 0))
        kinds |= dict.fromkeys(["ext_requests", "ext_replies"], (0, 0, 0, 0))
        kinds |= {"device_events": (X.KeyPress, X.MotionNotify), "client_started": False, "client_died": False}
        x.record_enable_context(x.record_create_context(0, [record.AllClients], [kinds]), note)

    def input(self):
        """The keys, buttons and moves since it was last asked."""
        return [self.events.pop(0) for _ in range(len(self.events))]

    def replay(self, events, pid):
        for before, now in zip(events[:1] + events, events):
            gap = (now.time - before.time) / 1000
            if gap > 0.1 and self.fate(pid):
                return
            time.sleep(min(gap, LONGEST_GAP))
            place = {"x": now.root_x, "y": now.root_y} if now.type == X.MotionNotify else {"detail": now.detail}
            xtest.fake_input(self.x, now.type, **place)
            self.x.sync()

    def property(self, window, name):
        try:
            found = self.x.create_resource_object("window", window).get_full_property(self.x.get_atom(name), X.AnyPropertyType)
        except error.XError:
            return []
        return found.value if found else []

    def windows(self):
        return self.property(self.root.id, "_NET_CLIENT_LIST")

    def titles(self):
        return sorted(bytes(self.property(window, "_NET_WM_NAME")) for window in self.windows())

    def pid(self):
        """Of the one app on the display."""
        return self.property(self.windows()[0], "_NET_WM_PID")[0]

    def fate(self, pid):
        """'crashed', 'hung', or nothing once it has answered a ping."""

        def own_time():
            return time.monotonic() - int(Path(f"/proc/{pid}/schedstat").read_text().split()[1]) / 1e9

        try:
            deadline = own_time() + HANG
            while not (self.answers() and not has_crashed(pid)):
                # Starting a thread blocks every signal too, for a moment.
                if has_crashed(pid) and (time.sleep(1) or has_crashed(pid)):
                    return "crashed"
                if own_time() > deadline:
                    return "hung"
        except (FileNotFoundError, ProcessLookupError):
            return "crashed"

    def answers(self):
        ping, stamp = self.x.get_atom("_NET_WM_PING"), time.monotonic_ns() % 2**31
        for window in self.windows():
            message = event.ClientMessage(window=window, client_type=self.x.get_atom("WM_PROTOCOLS"), data=(32, [ping, stamp, window, 0, 0]))
            self.x.send_event(window, message, onerror=lambda *_: True)
        self.x.flush()
        while self.x.pending_events() or select.select([self.x], [], [], 2)[0]:
            seen = self.x.next_event()
            if seen.type == X.ClientMessage and list(seen.data[1][:2]) == [ping, stamp]:
                return True
        return False


def has_crashed(pid):
    """LibreOffice lives on in its handler of SIGABRT or SIGSEGV, which is blocked meanwhile."""
    status = dict(line.split(":\t", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return status["State"][0] == "Z" or int(status["SigBlk"], 16) & (1 << 5 | 1 << 10)
