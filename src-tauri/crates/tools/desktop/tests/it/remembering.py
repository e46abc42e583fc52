"""A portal that remembers a yes, as xdg-desktop-portal does from 1.18. Debian 12 has 1.16.

It notes in ~/starts whether each session was asked for or restored. While ~/stopped exists, it takes no input.
"""

import uuid
from pathlib import Path

from gi.repository import Gio, GLib

ROOT, OPTIONS = "/org/freedesktop/portal/desktop", "a{sv}"
METHODS = {
    "ScreenCast": {"SelectSources": ["o", OPTIONS]},
    "RemoteDesktop": {
        "CreateSession": [OPTIONS],
        "SelectDevices": ["o", OPTIONS],
        "Start": ["o", "s", OPTIONS],
        "NotifyPointerMotionAbsolute": ["o", OPTIONS, "u", "d", "d"],
    },
}
tokens, wishes = set(), {}


def start(wish):
    is_restored = wish.get("restore_token") in tokens
    tokens.discard(wish.get("restore_token"))
    with open(Path.home() / "starts", "a") as file:
        print("restored" if is_restored else "asked", file=file)
    monitor = {"size": GLib.Variant("(ii)", (1024, 768))}
    results = {"devices": GLib.Variant("u", 3), "streams": GLib.Variant("a(ua{sv})", [(7, monitor)])}
    if wish.get("persist_mode") == 2:
        tokens.add(token := str(uuid.uuid4()))
        results["restore_token"] = GLib.Variant("s", token)
    return results


def answer(_bus, sender, _path, _interface, method, values, call):
    if method.startswith("Notify"):
        is_stopped = (Path.home() / "stopped").exists()
        return call.return_dbus_error("org.freedesktop.DBus.Error.AccessDenied", "Invalid session") if is_stopped else call.return_value(None)
    options, client, results = values.unpack()[-1], sender[1:].replace(".", "_"), {}
    if method == "CreateSession":
        results = {"session_handle": GLib.Variant("s", f"{ROOT}/session/{client}/{options['session_handle_token']}")}
    elif method == "SelectDevices":
        wishes[values[0]] = options
    elif method == "Start":
        results = start(wishes[values[0]])
    request = f"{ROOT}/request/{client}/{options['handle_token']}"
    call.return_value(GLib.Variant("(o)", (request,)))
    bus.emit_signal(sender, request, "org.freedesktop.portal.Request", "Response", GLib.Variant("(ua{sv})", (0, results)))


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
for name, methods in METHODS.items():
    described = '<property name="version" type="u" access="read"/>'
    for method, types in methods.items():
        given = "".join(f'<arg type="{type}" direction="in"/>' for type in types)
        handle = "" if method.startswith("Notify") else '<arg type="o" direction="out"/>'
        described += f'<method name="{method}">{given}{handle}</method>'
    node = Gio.DBusNodeInfo.new_for_xml(f'<node><interface name="org.freedesktop.portal.{name}">{described}</interface></node>')
    bus.register_object(ROOT, node.interfaces[0], answer, lambda *_: GLib.Variant("u", 2))
Gio.bus_own_name_on_connection(bus, "org.freedesktop.portal.Desktop", Gio.BusNameOwnerFlags.NONE)
GLib.MainLoop().run()
