"""Types at `mt-referee` in a Windows console, and prints its exit status and the last screen.

Usage, in a console of its own: console.py STEPS COMMAND...

STEPS is a JSON list of pairs: a pattern to wait for on the screen, and then the text to type, a
list of virtual key codes, or the number of a console event.
"""

import json
import msvcrt
import os
import re
import signal
import subprocess
import sys
import time

import win32console

keys, shown = os.open("CONIN$", os.O_RDWR), os.open("CONOUT$", os.O_RDWR)
keyboard, display = (
    win32console.PyConsoleScreenBufferType(msvcrt.get_osfhandle(each)) for each in (keys, shown)
)


def screen():
    info = display.GetConsoleScreenBufferInfo()
    width, last = info["Size"].X, info["CursorPosition"].Y
    starts = [win32console.PyCOORDType(0, row) for row in range(last + 1)]
    rows = [display.ReadConsoleOutputCharacter(width, at) for at in starts]
    text = "".join(row.rstrip() + "\n" if row.endswith("  ") else row for row in rows)
    # Wine's console shows escape sequences instead of obeying them.
    return re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text).rstrip()


def press(character, code):
    for is_down in (True, False):
        event = win32console.PyINPUT_RECORDType(win32console.KEY_EVENT)
        event.KeyDown, event.RepeatCount = is_down, 1
        event.Char, event.VirtualKeyCode = character, code
        keyboard.WriteConsoleInput([event])


for number in (signal.SIGINT, signal.SIGBREAK):
    signal.signal(number, lambda *_: None)
referee = subprocess.Popen(sys.argv[2:], stdin=keys, stdout=shown, stderr=shown)
try:
    for pattern, action in json.loads(sys.argv[1]):
        deadline = time.monotonic() + 25
        while not re.search(pattern, screen()):
            assert time.monotonic() < deadline, (pattern, screen())
            time.sleep(0.05)
        if isinstance(action, int):
            win32console.GenerateConsoleCtrlEvent(action, 0)
        elif isinstance(action, str):
            for character in action:
                press(character, 13 if character == "\r" else 0)
        else:
            for code in action:
                press("\0", code)
    print(json.dumps([referee.wait(25), screen()]))
finally:
    referee.kill()
