"""The `page` fixture, which drives the web page in Chromium and Firefox as a person would.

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
from firefox import start_firefox
from rig import PATIENCE_SECONDS
from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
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
PHONE = (390, 720)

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
KEEP_TOASTS = ".toast { animation: none !important }"


def camera(name, source, fps=5):
    """The section of a camera that costs little, and does not learn. A file loops."""
    loop = "loop = true\n" * isinstance(source, Path)
    return (
        f"[camera {name}]\nsource = {source}\n{loop}"
        f"fps = {fps}\nmin_height = 70\nupdate_interval = 0\n"
    )


class Page:
    """A subclass for each browser adds what WebDriver has no command for."""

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

    def wait_until_it_fits(self, size):
        """Sideways, in a window that has been given this size."""
        self.wait_for(lambda: self.run("return document.documentElement.scrollWidth") == size[0])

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

    def key_in(self, field, keys):
        """As from a keyboard. Firefox's driver would set the value of a date or a time itself."""
        self.run("arguments[0].focus()", field)
        ActionChains(self.driver).send_keys(keys).perform()

    def double_click(self, element):
        """With time between the clicks for the first to take effect."""
        ActionChains(self.driver, duration=0).click(element).pause(0.2).click().perform()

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

    def drag(self, start, end, pointer="mouse"):
        """Between two places in shares of the picture."""
        actions = ActionBuilder(self.driver, mouse=PointerInput(pointer, pointer), duration=0)
        actions.pointer_action.move_to_location(*self.point(*start)).pointer_down()
        actions.pointer_action.move_to_location(*self.point(*end)).pointer_up()
        actions.perform()

    def swipe(self, start, end):
        self.drag(start, end, "touch")


class ChromiumPage(Page):
    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    def emulate(self, size, scheme="light", scale=1):
        phone = size == PHONE
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": scale}
        self.devtools("Emulation.setDeviceMetricsOverride", mobile=phone, **metrics)
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=phone)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.devtools("Emulation.setEmulatedMedia", features=features)

    def set_time_zone(self, name):
        self.devtools("Emulation.setTimezoneOverride", timezoneId=name)

    def download_to(self, folder):
        self.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))

    def clear_cookies(self):
        self.devtools("Network.clearBrowserCookies")

    def console_errors(self):
        """Those since the last call. The browser also logs each request that the daemon refuses or
        cannot answer, which is no fault of the page's."""
        return [
            entry["message"]
            for entry in self.driver.get_log("browser")
            if not (entry["source"] == "network" and DAEMON_ROUTE.search(entry["message"]))
        ]


class FirefoxPage(Page):
    def privileged(self, script, *arguments):
        return self.driver.command_executor.run_privileged(script, *arguments)

    def emulate(self, size, scheme="light"):
        script = """
            const [[width, height], scheme, phone] = arguments;
            const [COARSE, FINE_AND_HOVERING] = [1, 6];
            browser.style.cssText = `width: ${width}px; height: ${height}px`;
            browser.browsingContext.prefersColorSchemeOverride = scheme;
            Services.prefs.setIntPref("ui.primaryPointerCapabilities",
                phone ? COARSE : FINE_AND_HOVERING);
        """
        self.privileged(script, size, scheme, size == PHONE)
        self.wait_for(lambda: self.run("return innerWidth") == size[0])

    def set_time_zone(self, name):
        if self.privileged('return "timezoneOverride" in browser.browsingContext'):
            self.privileged("browser.browsingContext.timezoneOverride = arguments[0]", name)
        elif name:
            pytest.skip("this Firefox cannot emulate a time zone")

    def download_to(self, folder):
        self.privileged(
            "Services.prefs.setStringPref(...arguments)", "browser.download.dir", str(folder)
        )

    def clear_cookies(self):
        self.privileged("Services.cookies.removeAll()")

    def console_errors(self):
        """Those of the page's files since the last call, but for a broken event stream."""
        script = """
            const errors = Services.console.getMessageArray().filter((each) =>
                each instanceof Ci.nsIScriptError && each.flags === Ci.nsIScriptError.errorFlag &&
                each.sourceName.startsWith("http:"));
            Services.console.reset();
            return errors.map((each) => each.message);
        """
        return [each for each in self.privileged(script) if not DAEMON_ROUTE.search(each)]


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
    source = f"""
        document.adoptedStyleSheets = [new CSSStyleSheet()];
        document.adoptedStyleSheets[0].replaceSync("{KEEP_TOASTS}");
    """
    with start_chromium() as driver:
        tab = ChromiumPage(driver)
        tab.devtools("Page.addScriptToEvaluateOnNewDocument", source=source)
        yield tab


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    with start_firefox(tmp_path_factory.mktemp("firefox"), KEEP_TOASTS) as driver:
        driver.command_executor.send("WebDriver:SetWindowRect", {"width": 1366, "height": 1024})
        yield FirefoxPage(driver)


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.unsanitized)])
def page(request):
    """A blank tab of a desktop's size, whose console must stay free of errors."""
    tab = request.getfixturevalue(request.param)
    tab.emulate(DESKTOP)
    yield tab
    tab.driver.get("about:blank")
    tab.clear_cookies()
    tab.set_time_zone("")
    assert tab.console_errors() == []
