"""Holds the first click back for three seconds, as a busy window manager does."""

import ctypes
import pathlib
import time

x = ctypes.CDLL("libX11.so.6")
x.XOpenDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(x.XOpenDisplay(None))
root, nothing = ctypes.c_ulong(x.XDefaultRootWindow(display)), ctypes.c_ulong(0)
ANY_MODIFIER, PRESSES, SYNC, ASYNC, REPLAY = 1 << 15, 1 << 2, 0, 1, 2
x.XGrabButton(display, 1, ANY_MODIFIER, root, 0, PRESSES, SYNC, ASYNC, nothing, nothing)
x.XSync(display, 0)
pathlib.Path("holding").touch()
x.XNextEvent(display, ctypes.create_string_buffer(192))
time.sleep(3)
x.XAllowEvents(display, REPLAY, nothing)
x.XSync(display, 0)
