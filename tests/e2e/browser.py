"""The `page` fixture, which drives the web page in headless Chromium as a person would.

A test module asks for it with `pytest_plugins = ["browser"]`, and may import from here as well:
PYTEST_DONT_REWRITE keeps pytest from objecting to that.
"""

import os
import re
import shutil
import time
from pathlib import Path
from urllib.parse import quote

import pytest
from rig import PATIENCE_SECONDS
from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--lang=en-US",
]

DESKTOP = (1280, 860)
PHONE = (390, 844)

DAEMON_ROUTE = re.compile("/api/v1/|/healthz")

# The page redraws itself while a test looks at it.
NOT_YET = (
    exceptions.NoSuchElementException,
    exceptions.StaleElementReferenceException,
    exceptions.ElementClickInterceptedException,
    exceptions.ElementNotInteractableException,
)

# The visible matches of a selector that hold a text. An open dialog hides all behind it.
FIND = """
    const [selector, text] = arguments;
    const root = [...document.querySelectorAll("dialog[open]")].pop() || document;
    const found = [...root.querySelectorAll(selector)].filter((element) =>
        element.checkVisibility() && element.textContent.includes(text));
"""

# However slow the machine, a toast waits until the test has read it.
KEEP_TOASTS = """
    document.adoptedStyleSheets = [new CSSStyleSheet()];
    document.adoptedStyleSheets[0].replaceSync(".toast { animation: none !important }");
"""


def camera(name, source, fps=5):
    """The section of a camera that costs little, and does not learn. A file loops."""
    loop = "loop = true\n" * isinstance(source, Path)
    return (
        f"[camera {name}]\nsource = {source}\n{loop}"
        f"fps = {fps}\nmin_height = 70\nupdate_interval = 0\n"
    )


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script

    def wait_for(self, look):
        """The first true value that `look` gives."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                if seen := look():
                    return seen
            except NOT_YET:
                pass
            time.sleep(0.1)
        raise AssertionError((self.run("return document.body.innerText"), self.console_errors()))

    def log_in(self, daemon, token=None):
        """By the login link."""
        token = quote(token or daemon.token, safe="")
        self.driver.get(f"http://127.0.0.1:{daemon.port}/#token={token}")
        self.find("h1", "Cameras")

    def go(self, *segments):
        """As go("cameras", "porch", "zones")."""
        route = "/".join(quote(segment, safe="") for segment in segments)
        self.run("location.hash = arguments[0]", f"#/{route}")

    def all(self, selector, text=""):
        return self.run(f"{FIND} return found", selector, text)

    def find(self, selector, text=""):
        return self.wait_for(lambda: self.all(selector, text))[0]

    def texts(self, selector):
        return self.run(f"{FIND} return found.map((each) => each.textContent)", selector, "")

    def wait_until_gone(self, selector, text=""):
        self.wait_for(lambda: not self.all(selector, text))

    def click(self, text, selector="button:enabled, a"):
        self.wait_for(lambda: self.find(selector, text).click() or True)

    def dismiss(self, text):
        """Waits for a toast that holds the text."""
        self.find(".toast", text)
        self.click("Dismiss")

    def field(self, label):
        return self.find("label", label).find_element(By.CSS_SELECTOR, "input, select")

    def type(self, label, text):
        self.field(label).clear()
        self.field(label).send_keys(text)

    def choose(self, label, text):
        """From a list, which the page may still be filling."""
        self.wait_for(lambda: Select(self.field(label)).select_by_visible_text(text) or True)

    def press(self, *keys):
        """On whatever has the focus."""
        self.focused.send_keys(*keys)

    @property
    def focused(self):
        return self.driver.switch_to.active_element

    def point(self, x, y):
        """Where these shares of the picture are in the window."""
        box = self.run("return arguments[0].getBoundingClientRect()", self.find(".stage"))
        return round(box["x"] + x * box["width"]), round(box["y"] + y * box["height"])

    def drag(self, start, end):
        """With the mouse, between two places in shares of the picture."""
        actions = ActionChains(self.driver, duration=0).w3c_actions
        mouse = actions.pointer_action
        mouse.move_to_location(*self.point(*start)).pointer_down()
        mouse.move_to_location(*self.point(*end)).pointer_up()
        actions.perform()

    def swipe(self, start, end):
        """The same with a finger."""
        for kind, places in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
            points = [dict(zip("xy", self.point(*place))) for place in places]
            self.devtools("Input.dispatchTouchEvent", type=kind, touchPoints=points)

    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    def emulate(self, size, scheme="light", scale=1):
        phone = size == PHONE
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": scale}
        self.devtools("Emulation.setDeviceMetricsOverride", mobile=phone, **metrics)
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=phone)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.devtools("Emulation.setEmulatedMedia", features=features)

    def console_errors(self):
        """Those since the last call. The browser also logs each request that the daemon refuses or
        cannot answer, which is no fault of the page's."""
        return [
            entry["message"]
            for entry in self.driver.get_log("browser")
            if not (entry["source"] == "network" and DAEMON_ROUTE.search(entry["message"]))
        ]


def start_chromium():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert browser and driver, "install chromium and chromium-driver"
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    return webdriver.Chrome(service=Service(driver), options=options)


@pytest.fixture(scope="session")
def chromium():
    with start_chromium() as driver:
        Page(driver).devtools("Page.addScriptToEvaluateOnNewDocument", source=KEEP_TOASTS)
        yield driver


@pytest.fixture
def page(chromium):
    """A blank tab of a desktop's size, whose console must stay free of errors."""
    tab = Page(chromium)
    tab.emulate(DESKTOP)
    yield tab
    chromium.get("about:blank")
    tab.devtools("Network.clearBrowserCookies")
    assert tab.console_errors() == []
