"""The web page in a real browser: its files, the login, and live cameras."""

import http.client
import re
import resource
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browser import PHONE, camera
from cameras import RtspCamera, ffmpeg
from networks import network, slow_zero
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["browser"]

HOSTILE = '<img src=x onerror="alert(1)"> é&%41#?+\''

# Counts the page's requests for pictures, and the most that were under way together.
WATCH_PICTURES = """
    const plain = fetch;
    window.seen = { cameras: [], now: 0, most: 0 };
    window.fetch = (url, options) => {
        if (!url.includes("picture.jpg"))
            return plain(url, options);
        seen.cameras.push(url.split("/")[3]);
        seen.most = Math.max(seen.most, ++seen.now);
        return plain(url, options).finally(() => seen.now--);
    };
"""

FAIL_PICTURES = """
    const plain = fetch;
    window.failing = true;
    window.fetch = (url, options) =>
        failing && url.includes("picture.jpg") ? Promise.reject() : plain(url, options);
"""

# Holds back each answer about events until a later one has been asked for, as a slow link does.
DELAY_EVENTS = """
    const plain = fetch;
    let release = () => {};
    window.fetch = (url, options) => {
        if (!url.includes("events?"))
            return plain(url, options);
        release();
        return new Promise((resolve) => (release = resolve)).then(() => plain(url));
    };
"""


def test_files_are_open_typed_strict_and_never_stored(serve):
    daemon = serve()
    index = daemon.raw("GET", "/", headers={})
    assert index.status == 200
    assert index.headers["Content-Type"] == "text/html; charset=utf-8"
    policy = index.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy

    types = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
    names = re.findall(r'"page/([^"]+)"', index.body.decode())
    assert "main.js" in names
    for name in names:
        answer = daemon.raw("GET", f"/page/{name}", headers={})
        assert answer.headers.get_content_type() == types[name.rpartition(".")[2]]
        assert answer.headers["Cache-Control"] == index.headers["Cache-Control"] == "no-store"
    for name in ("nothing.js", "index.html", "openapi.json", "..%2Fmain.js", "%FF.js"):
        assert daemon.request("GET", f"/page/{name}", headers={})[0] == 404


@pytest.mark.unsanitized
def test_login_logout_and_read_access(serve, footage, page):
    reader = "a+reader's/token=%41&more"
    daemon = serve(f"read_token = {reader}\n")
    page.driver.get(f"http://127.0.0.1:{daemon.port}/#/events")
    page.find("h1", "Log in")
    page.press("wrong", Keys.ENTER)
    refusal = daemon.api("login", "POST", 401, {"token": "wrong"})["error"]["message"]
    page.find("[role=alert]", refusal.capitalize())
    page.press(daemon.token, Keys.ENTER)
    page.wait_for(lambda: page.find("h1", "Events") == page.focused)

    page.click("Cameras")
    page.find(".empty", "No cameras yet")
    daemon.reload(f"read_token = {reader}\n{camera('porch', footage)}")
    page.find(".tile", "porch")

    first, address = page.driver.current_window_handle, page.driver.current_url
    page.driver.switch_to.new_window("window")
    page.driver.get(address)
    page.click("Log out")
    page.find("h1", "Log in")
    page.driver.close()
    page.driver.switch_to.window(first)
    page.find("h1", "Log in")
    page.driver.refresh()
    page.find("h1", "Log in")

    page.log_in(daemon, reader)
    assert page.driver.current_url == f"http://127.0.0.1:{daemon.port}/#/"
    page.find(".tag", "Read only")
    page.find(".card")
    assert not page.all("main button:enabled:not(.cover, .arrivals *)")
    for tab, title, allowed in (
        ("live", "Corrections", []),
        ("zones", "Zones, masks and lines", []),
        ("learning", "Updates", ["Export model"]),
    ):
        page.go("cameras", "porch", tab)
        page.find("h2", title)
        assert page.texts("main button:enabled, main input") == allowed
    page.go("events")
    page.click("Person", ".cover")
    page.find("dialog .box")
    page.find("button", "Play the clip")  # the clip is asked for apart, and read at a low priority
    assert page.texts(".stack button") == ["Close", "Play the clip"]

    page.press(Keys.ESCAPE)
    background = "return getComputedStyle(document.body).backgroundColor"
    light = page.run(background)
    page.emulate(PHONE, "dark")
    page.wait_for(lambda: page.run(background) != light)
    page.wait_until_it_fits(PHONE)


@pytest.mark.unsanitized
def test_cameras_show_what_is_wrong_and_recover(serve, footage, page, tmp_path):
    zone = f"[zone {HOSTILE}!]\ncamera = {HOSTILE}\npoints = 0,0 1,0 1,1 0,1\n"
    gone = f"[camera gone]\nsource = v4l2://{tmp_path}/unplugged\n"
    daemon = serve(camera(HOSTILE, footage) + zone + gone)
    page.log_in(daemon)
    page.find(".tile .box")
    page.find(".zone-name", f"{HOSTILE}!")
    page.find(".card", HOSTILE)
    assert page.texts(".tile h2") == [HOSTILE, "gone"]
    error = daemon.wait_for_state("gone", "offline")["error"]
    assert "offline" in page.find(".notice", error).text

    page.click(HOSTILE, "a")
    page.find("h1", HOSTILE)
    page.find(".boxes .box")
    assert page.driver.title == f"{HOSTILE} · egret"
    assert not page.all("img[src=x]")

    daemon.config.write_text(daemon.config.read_text().replace(":0\n", f":{daemon.port}\n", 1))
    daemon.kill()
    page.find("[role=alert]", "egret is not answering")
    page.find(".notice", "No connection")
    assert not page.all(".boxes .box")
    daemon.restart()
    page.wait_until_gone("[role=alert]", "egret")
    page.find(".boxes .box")

    # A full disk, with room for the daemon's log.
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))
    page.find("[role=alert]", "Events cannot be stored")
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    page.wait_until_gone("[role=alert]", "Events")

    daemon.config.write_text(f"[http]\nlisten = 127.0.0.1:{daemon.port}\n{gone}")
    daemon.api("reload", "POST")
    page.find("h2", "There is no such camera")


@pytest.mark.unsanitized
def test_nothing_that_fails_passes_for_live(serve, footage, page, tmp_path):
    ffmpeg("-t", 10, "-i", footage, "-preset", "ultrafast", "-g", 5, clip := tmp_path / "clip.mp4")
    with RtspCamera(clip) as rtsp:
        daemon = serve(f"[camera porch]\nsource = {rtsp.url}\nfps = 2\nmin_height = 900\n")
        error = daemon.wait_for_camera("porch", lambda porch: porch["frames"])["error"]
        daemon.reload("nonsense", 400)
        page.log_in(daemon)
        page.find(".tile .state", "Failing")
        page.find(".tile .problem", error[1:])
        page.find("[role=alert]", "The last reload failed")

        page.run(FAIL_PICTURES)
        page.find(".stale .notice", "not live")
        page.run("failing = false")
        page.wait_until_gone(".stale")

    daemon.wait_for_state("porch", "offline")
    page.go("cameras", "porch", "learning")
    page.driver.refresh()
    page.find(".notice", "No picture since")
    page.wait_for(lambda: page.find("canvas").get_property("width") == 768)
    page.find("p", "It goes on when the camera sends pictures")


@pytest.mark.unsanitized
@pytest.mark.parametrize("page", ["chromium"], indirect=True)
def test_answers_that_come_slower_than_they_are_asked_for_are_shown(serve, visitors, page):
    daemon = serve()
    page.log_in(daemon)
    page.find(".empty", "No events")
    page.run(DELAY_EVENTS)
    daemon.reload(f"[camera porch]\n{visitors}")
    page.find(".card")


@pytest.mark.unsanitized
def test_only_cameras_in_view_are_fetched_and_three_at_once(serve, footage, page):
    names = [f"cam{number}" for number in range(7)]
    daemon = serve("".join(camera(name, footage, fps=2) for name in names))
    page.log_in(daemon)

    def fetched_next(count):
        page.run("seen.cameras = []")
        page.wait_for(lambda: page.run("return seen.cameras.length") >= count)
        return set(page.run("return seen.cameras"))

    page.run(WATCH_PICTURES)
    page.wait_for(lambda: len(fetched_next(12)) > 3)
    assert page.run("return seen.most") == 3

    page.emulate(PHONE)
    page.wait_for(lambda: fetched_next(9) <= set(names[:3]))
    page.run("document.querySelector('.tile:last-child').scrollIntoView()")
    page.wait_for(lambda: {"cam6"} <= fetched_next(9) <= set(names[3:]))

    first = page.driver.current_window_handle
    page.run(
        "document.onvisibilitychange = () =>"
        "  document.hidden ? (seen.cameras = []) : (seen.whileHidden = seen.cameras.length)"
    )
    page.driver.switch_to.new_window("tab")
    daemon.wait_for_frames("cam6", 3)
    page.driver.close()
    page.driver.switch_to.window(first)
    page.wait_for(lambda: page.run("return 'whileHidden' in seen"))
    assert page.run("return seen.whileHidden") == 0
    assert fetched_next(2)


class SubPathProxy(BaseHTTPRequestHandler):
    """Passes /egret/PATH on as /PATH, and nothing else."""

    def relay(self):
        if not self.path.startswith("/egret/"):
            return self.send_error(404)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream_port)
        with closing(upstream), suppress(OSError, http.client.HTTPException):
            upstream.request(self.command, self.path.removeprefix("/egret"), body, self.headers)
            answer = upstream.getresponse()
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name not in ("Transfer-Encoding", "Connection"):
                    self.send_header(name, value)
            self.end_headers()
            while part := answer.read1():
                self.wfile.write(part)

    do_GET = do_POST = relay


@pytest.fixture
def proxy():
    with ThreadingHTTPServer(("127.0.0.1", 0), SubPathProxy) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.mark.unsanitized
def test_it_works_under_a_sub_path(serve, footage, proxy, page):
    daemon = serve(camera("porch", footage))
    proxy.upstream_port = daemon.port
    page.driver.get(f"http://127.0.0.1:{proxy.server_port}/egret/#token={daemon.token}")
    page.find(".tile .box")
    page.wait_for(lambda: page.find(".card img").get_property("naturalWidth"))
    page.click("Log out")
    page.find("h1", "Log in")


def test_shows_that_the_teacher_is_overloaded(serve, visitors, page, tmp_path):
    slow = network(tmp_path / "net.onnx", delay=slow_zero)
    teacher = f"[teacher]\nmodel = {slow}\ncpu_budget = 0.001\n"
    page.log_in(serve(f"{teacher}[camera porch]\n{visitors}labels = person, car\n"))
    page.find("[role=alert]", "The teacher is overloaded")
    page.find(".tile .hint", "Teacher: ")
