"""WebDriver fixtures for Debian's Firefox and WebKitGTK. Playwright supports only its own builds."""

import base64
import json
import os
import shutil
import socket
import subprocess
import time

import pytest

SCRIPT_PRELUDE = """const host = document.querySelector("[class^=shrinkage-]");
const $ = (css) => host?.shadowRoot.querySelector(css);"""


class Tab:
    """A minimal WebDriver client. In scripts, `$(css)` queries the player's shadow root."""

    def __init__(self, send_command):
        self._send_command = send_command

    def open_url(self, url):
        self._send_command("navigate", {"url": url})
        self.wait_for("host")

    def evaluate(self, expression):
        return self._send_command("execute", {"script": f"{SCRIPT_PRELUDE} return {expression}", "args": []})

    def wait_for(self, condition):
        wait_until(lambda: self.evaluate(f"Boolean({condition})"), condition)

    def get_bounding_box(self, css):
        return self.evaluate(f"$(`{css}`).getBoundingClientRect().toJSON()")

    def take_screenshot(self):
        return base64.b64decode(self._send_command("screenshot", {"full": False}))

    def press_key(self, key):
        steps = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self._send_command("perform", {"actions": [{"type": "key", "id": "keys", "actions": steps}]})

    def perform_mouse_actions(self, *steps):
        """Perform mouse actions. Each step is an (x, y) position, "Down" or "Up"."""
        actions = [
            {"type": f"pointer{step}", "button": 0}
            if isinstance(step, str)
            else {"type": "pointerMove", "x": round(step[0]), "y": round(step[1]), "duration": 0}
            for step in steps
        ]
        self._send_command("perform", {"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]})

    def get_center(self, css):
        box = self.get_bounding_box(css)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, css):
        self.perform_mouse_actions(self.get_center(css), "Down", "Up")


def find_executable(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"{names[0]} is not on PATH; `make test-browsers` installs it."
    return path


def wait_until(condition, message):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, message
        time.sleep(0.05)


class Marionette:
    """A client for Firefox's protocol, since Debian has no geckodriver. Messages are "length:JSON"."""

    def __init__(self, stream):
        self._stream = stream
        self._receive_message()
        self.send_command("NewSession", {})

    def send_command(self, command, parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive_message()
        assert not error, error
        return result and result.get("value")

    def _receive_message(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    commands = {
        "navigate": "Navigate",
        "execute": "ExecuteScript",
        "screenshot": "TakeScreenshot",
        "perform": "PerformActions",
    }
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')  # 0 selects a free port
    port_file = profile / "MarionetteActivePort"
    command = [find_executable("firefox-esr", "firefox"), "--marionette", "--headless", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: port_file.exists() and port_file.read_text(), "Firefox did not start")
            with socket.create_connection(("127.0.0.1", int(port_file.read_text())), 120) as connection:
                driver = Marionette(connection.makefile("rwb"))
                driver.send_command("SetWindowRect", {"width": 1500, "height": 1200})
                yield Tab(lambda name, parameters: driver.send_command(commands[name], parameters))
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def webkit():
    from selenium import webdriver

    commands = {
        "navigate": "get",
        "execute": "w3cExecuteScript",
        "screenshot": "screenshot",
        "perform": "actions",
    }
    # WebKitGTK needs a display. Xvfb selects a free one and prints its number.
    command = [find_executable("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1300x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display:
        try:
            environment = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(find_executable("WebKitWebDriver"), env=environment)
            with webdriver.WebKitGTK(service=service) as driver:
                driver.set_window_size(1500, 1200)
                yield Tab(lambda name, parameters: driver.execute(commands[name], parameters)["value"])
        finally:
            display.terminate()


@pytest.fixture(scope="session", params=["firefox", "webkit"])
def tab(request):
    return request.getfixturevalue(request.param)
