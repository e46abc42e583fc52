"""A desktop's half of the portal, for a compositor that runs in a window of the X display.

Usage: portal.py works|broken|refuses|waits|shy. When broken it agrees to everything, sends no input and captures black.
When shy it fails a screenshot until ~/in-front exists, as GNOME does for an app that lacks the focus.
"""

import ctypes
import os
import subprocess
import sys

from gi.repository import Gio, GLib

mode = sys.argv[1]
xdo = ctypes.CDLL("libxdo.so.3")
xdo.xdo_new.restype = ctypes.c_void_p
display, anywhere = ctypes.c_void_p(xdo.xdo_new(None)), ctypes.c_ulong(0)
SIZE = 1024, 768
REQUEST = "oosa{sv}"
METHODS = {
    "Access": {"AccessDialog": "osssssa{sv}"},
    "Screenshot": {"Screenshot": "ossa{sv}"},
    "ScreenCast": {"SelectSources": REQUEST},
    "RemoteDesktop": {
        "CreateSession": REQUEST,
        "SelectDevices": REQUEST,
        "Start": "oossa{sv}",
        "NotifyPointerMotionAbsolute": "oa{sv}udd",
        "NotifyPointerButton": "oa{sv}iu",
        "NotifyKeyboardKeysym": "oa{sv}iu",
    },
}


def arguments(signature, direction):
    types = [part.replace("D", "a{sv}") for part in signature.replace("a{sv}", "D")]
    return "".join(f'<arg type="{type}" direction="{direction}"/>' for type in types)


def send(method, values):
    if method == "NotifyPointerMotionAbsolute":
        xdo.xdo_move_mouse(display, int(values[1]), int(values[2]), 0)
    elif method == "NotifyPointerButton":
        press = xdo.xdo_mouse_down if values[1] else xdo.xdo_mouse_up
        press(display, anywhere, {0x110: 1, 0x111: 3, 0x112: 2}[values[0]])
    else:
        press = xdo.xdo_send_keysequence_window_down if values[1] else xdo.xdo_send_keysequence_window_up
        press(display, anywhere, hex(values[0]).encode(), 0)


def results(method):
    if method == "Screenshot":
        file, size = os.path.expanduser("~/Screen shot.png"), "%dx%d" % SIZE
        black, real = ["convert", "-size", size, "xc:black"], ["import", "-silent", "-window", "root"]
        subprocess.run([*(black if mode == "broken" else real), file], check=True)
        return {"uri": GLib.Variant("s", GLib.filename_to_uri(file))}
    if method == "Start":
        monitor = {"position": GLib.Variant("(ii)", (0, 0)), "size": GLib.Variant("(ii)", SIZE)}
        return {"devices": GLib.Variant("u", 3), "streams": GLib.Variant("a(ua{sv})", [(7, monitor)])}
    return {}


def ask_until_closed(request):
    def close(*details):
        os.remove(sign)
        details[-1].return_value(None)

    sign = os.path.expanduser("~/asking")
    node = Gio.DBusNodeInfo.new_for_xml('<node><interface name="org.freedesktop.impl.portal.Request"><method name="Close"/></interface></node>')
    bus.register_object(request, node.interfaces[0], close)
    open(sign, "w").close()


def answer(_bus, _sender, _path, _interface, method, values, call):
    if method.startswith("Notify"):
        if mode == "works":
            send(method, values.unpack()[2:])
        return call.return_value(None)
    if mode == "waits" and method == "Start":
        return ask_until_closed(values[0])
    if mode == "shy" and method == "Screenshot" and not os.path.exists(os.path.expanduser("~/in-front")):
        return call.return_value(GLib.Variant("(ua{sv})", (2, {})))
    refused = mode == "refuses" and method in ("Start", "Screenshot")
    call.return_value(GLib.Variant("(ua{sv})", (1, {}) if refused else (0, results(method))))


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
for name, methods in METHODS.items():
    described = "".join(
        f'<method name="{method}">{arguments(signature, "in")}{arguments("" if method.startswith("Notify") else "ua{sv}", "out")}</method>'
        for method, signature in methods.items()
    )
    node = Gio.DBusNodeInfo.new_for_xml(f'<node><interface name="org.freedesktop.impl.portal.{name}">{described}</interface></node>')
    bus.register_object("/org/freedesktop/portal/desktop", node.interfaces[0], answer)
Gio.bus_own_name_on_connection(bus, "org.freedesktop.impl.portal.desktop.test", Gio.BusNameOwnerFlags.NONE)
GLib.MainLoop().run()
