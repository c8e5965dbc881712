"""Firefox for Selenium, through Firefox's own Marionette protocol: Debian has no geckodriver."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

from rig import PATIENCE_SECONDS
from selenium import webdriver

PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "toolkit.legacyUserProfileCustomizations.stylesheets": True,
    "ui.useOverlayScrollbars": 1,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "intl.locale.requested": "en-US",
}

# Selenium's name for each command, and Marionette's.
COMMANDS = {
    "newSession": "NewSession",
    "get": "Navigate",
    "refresh": "Refresh",
    "goBack": "Back",
    "getCurrentUrl": "GetCurrentURL",
    "getTitle": "GetTitle",
    "screenshot": "TakeScreenshot",
    "w3cExecuteScript": "ExecuteScript",
    "actions": "PerformActions",
    "newWindow": "NewWindow",
    "switchToWindow": "SwitchToWindow",
    "close": "CloseWindow",
    "w3cGetCurrentWindowHandle": "GetWindowHandle",
    "w3cGetActiveElement": "GetActiveElement",
    "findChildElement": "FindElement",
    "findChildElements": "FindElements",
    "clickElement": "ElementClick",
    "clearElement": "ElementClear",
    "sendKeysToElement": "ElementSendKeys",
    "getElementText": "GetElementText",
    "getElementTagName": "GetElementTagName",
    "getElementAttribute": "GetElementAttribute",
    "getElementProperty": "GetElementProperty",
    "isElementEnabled": "IsElementEnabled",
    "isElementSelected": "IsElementSelected",
}


class Marionette:
    """In place of Selenium's HTTP connection. A message is its length, a colon and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self.receive()

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, parameters):
        """The error and the result."""
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        return self.receive()[2:]

    def execute(self, command, parameters):
        if command == "newSession":
            parameters = {}
        elif command.startswith("findChild"):
            parameters["element"] = parameters.pop("id")
        error, result = self.send(f"WebDriver:{COMMANDS[command]}", parameters)
        if error:
            return {"status": 500, "value": json.dumps({"value": error})}
        is_wrapped = isinstance(result, dict) and result.keys() == {"value"}
        return result if is_wrapped else {"value": result}

    def run_privileged(self, script, *arguments):
        """In the browser's own window, where `browser` is the tab's."""
        self.send("Marionette:SetContext", {"value": "chrome"})
        script = f"const browser = gBrowser.selectedBrowser; {script}"
        error, result = self.send("WebDriver:ExecuteScript", {"script": script, "args": arguments})
        self.send("Marionette:SetContext", {"value": "content"})
        assert not error, error
        return result["value"]


def wait_for_port(profile, process):
    path, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE_SECONDS
    while not (path.exists() and path.read_text()):
        assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
        time.sleep(0.1)
    return int(path.read_text())


@contextmanager
def start_firefox(profile, style):
    """Gives its driver. `style` is added to every page's."""
    program = shutil.which("firefox-esr")
    assert program, "install firefox-esr"
    lines = [f'user_pref("{key}", {json.dumps(value)});\n' for key, value in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    (profile / "chrome").mkdir()
    (profile / "chrome/userContent.css").write_text(style)
    flags = ["--headless", "--marionette", "--remote-allow-system-access", "--profile", profile]
    with ExitStack() as stack:
        process = stack.enter_context(
            subprocess.Popen([program, *flags], env=os.environ | {"HOME": str(profile)})
        )
        stack.callback(process.terminate)
        address = ("127.0.0.1", wait_for_port(profile, process))
        connection = stack.enter_context(socket.create_connection(address, PATIENCE_SECONDS))
        stream = stack.enter_context(connection.makefile("rwb"))
        yield webdriver.Remote(Marionette(stream), options=webdriver.FirefoxOptions())
