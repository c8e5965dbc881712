"""Who may do what over HTTP, and the limits on everyone."""

import http.client
import json
import os
import pty
import socket
import ssl
import subprocess
from contextlib import ExitStack, closing
from http.cookies import SimpleCookie

import pytest
from web import bearer, news, opened, refusal

TOKENS = "token = full secret\nread_token = read-secret\n"


@pytest.fixture
def daemon(serve):
    daemon = serve(TOKENS)
    daemon.token = "full secret"
    return daemon


def log_in(daemon, token, headers={}):
    return daemon.raw("POST", "/api/v1/login", headers, {"token": token})


def cookies_of(answer):
    return list(SimpleCookie("\n".join(answer.headers.get_all("Set-Cookie", []))).values())


def cookie_for(daemon, token):
    [cookie] = cookies_of(log_in(daemon, token))
    return {"Cookie": f"{cookie.key}={cookie.value}"}


def access_of(daemon, headers):
    return daemon.request("GET", "/api/v1/session", headers)[1].get("access")


def test_a_cookie_outlasts_a_restart_but_not_its_token(daemon):
    answer = log_in(daemon, daemon.token)
    [cookie] = cookies_of(answer)
    assert json.loads(answer.body) == {"access": "full"}
    assert (cookie["httponly"], cookie["samesite"], cookie["secure"]) == (True, "Strict", "")
    assert "secret" not in str(answer.headers)
    assert access_of(daemon, bearer(cookie.value)) is None

    full, read = cookie_for(daemon, daemon.token), cookie_for(daemon, "read-secret")
    daemon.restart()
    daemon.token = "full secret"
    assert (access_of(daemon, full), access_of(daemon, read)) == ("full", "read")
    assert access_of(daemon, {"Cookie": full["Cookie"][:-1]}) is None

    with opened(daemon, "/api/v1/stream", full) as cut, opened(
        daemon, "/api/v1/stream", read
    ) as kept:
        daemon.reload(TOKENS.replace("full secret", "new"))
        with pytest.raises(http.client.IncompleteRead):
            cut.read()
        assert [next(news(kept))[0] for _ in range(2)] == ["cameras", "cameras"]
    assert (access_of(daemon, full), access_of(daemon, read)) == (None, "read")

    # Another daemon's cookie, like this one, has another name.
    renewed = cookie_for(daemon, "new")
    assert not renewed["Cookie"].startswith(cookie.key)
    assert access_of(daemon, {"Cookie": f"{full['Cookie']}; {renewed['Cookie']}"}) == "full"


def test_a_token_that_changes_while_a_body_comes_is_refused(daemon):
    def slow_body():
        daemon.reload("token = new\n")
        yield b"{}"

    assert daemon.raw("POST", "/api/v1/reload", body=slow_body()).status == 401


def test_logging_out_or_in_anew_takes_the_cookie_away(daemon):
    full = cookie_for(daemon, daemon.token)
    [gone] = cookies_of(daemon.raw("POST", "/api/v1/logout", full))
    assert full["Cookie"].startswith(gone.key) and (gone.value, gone["max-age"]) == ("", "0")
    replaced, given = cookies_of(log_in(daemon, "read-secret", full))
    assert replaced == gone and given.value


def test_a_pasted_token_may_have_space_around_it(daemon):
    assert log_in(daemon, f" {daemon.token}\n").status == 200
    assert access_of(daemon, bearer(f" {daemon.token} ")) == "full"
    assert access_of(daemon, bearer(" ")) is None


def test_a_failed_login_repeats_nothing_that_was_sent(daemon):
    for body, status in [('{"token": "secret"}', 401), ('{"token": secret', 400), ("[]", 400)]:
        answer = daemon.raw("POST", "/api/v1/login", {}, body)
        assert answer.status == status and b"secret" not in answer.body and not cookies_of(answer)
    assert "secret" not in daemon.log


def test_the_read_token_changes_nothing(daemon):
    for headers in [bearer("read-secret"), cookie_for(daemon, "read-secret")]:
        assert daemon.raw("GET", "/api/v1/cameras", headers).status == 200
        assert refusal(daemon.raw("POST", "/api/v1/reload", headers)) == (403, "forbidden")


def test_changes_come_only_from_the_page_or_from_programs(daemon):
    cookie = cookie_for(daemon, daemon.token)
    proxy = {"Origin": "http://home.example"}
    for headers in [
        {},
        {"Origin": f"http://127.0.0.1:{daemon.port}"},
        proxy | {"Host": "home.example"},
        proxy | {"X-Forwarded-Host": "home.example"},
        proxy | {"Sec-Fetch-Site": "same-origin"},
        proxy | {"X-Requested-With": "egret"},
    ]:
        assert daemon.raw("POST", "/api/v1/reload", cookie | headers).status == 200, headers
    for headers in [
        proxy,
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        for route in ["reload", "login", "logout"]:
            answer = daemon.raw("POST", f"/api/v1/{route}", cookie | headers)
            assert refusal(answer) == (403, "cross_origin"), headers
    assert cookies_of(log_in(daemon, daemon.token, {"X-Forwarded-Proto": "https"}))[0]["secure"]


def test_only_a_terminal_is_shown_the_login_link(egret, daemon):
    daemon.stop()
    screen, terminal = pty.openpty()
    with subprocess.Popen(daemon.command, env=daemon.environment, stderr=terminal) as process:
        os.close(terminal)
        with open(screen) as lines:
            link = next(line for line in lines if "#token" in line)
            process.terminate()
            process.wait()
    assert link.strip().endswith("/#token=full%20secret") and "#token" not in daemon.log


def test_large_bodies_are_refused_however_they_come(daemon):
    large = b" " * 3_000_000
    for body in [large, iter([large] * 2)]:
        assert refusal(daemon.raw("POST", "/api/v1/reload", body=body)) == (413, "too_large")
    assert refusal(daemon.raw("POST", "/api/v1/reload", {}, iter([large]))) == (401, "unauthorized")
    assert daemon.raw("POST", "/api/v1/reload", body=iter([b" " * 65536])).status == 200


def test_a_connection_too_many_is_told_so(daemon):
    with ExitStack() as idlers:
        for _ in range(128):
            idler = idlers.enter_context(socket.create_connection(("127.0.0.1", daemon.port)))
            idler.sendall(b"GET /hea")
        assert refusal(daemon.raw("GET", "/healthz")) == (503, "too_many_connections")
        status, answer = daemon.request("POST", "/v1/vision/detection")
        assert (status, answer["predictions"]) == (503, [])
        neighbour = http.client.HTTPConnection(
            "127.0.0.1", daemon.port, source_address=("127.0.0.2", 0)
        )
        with closing(neighbour):
            neighbour.request("GET", "/healthz")
            assert neighbour.getresponse().status == 200
    daemon.wait_for(lambda: daemon.raw("GET", "/healthz").status == 200)


def make_certificate(folder, name):
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=egret"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    return certificate, key


def tls_settings(certificate, key):
    return f"tls_certificate = {certificate}\ntls_key = {key}\n"


def test_tls(serve, tmp_path):
    certificate, key = make_certificate(tmp_path, "own")
    daemon = serve(tls_settings(certificate, key))
    assert "https://" in daemon.log
    trust = ssl.create_default_context(cafile=certificate)
    with closing(http.client.HTTPSConnection("127.0.0.1", daemon.port, context=trust)) as client:

        def ask(method, route, body=None):
            client.request(method, f"/api/v1/{route}", body, bearer(daemon.token))
            return client.getresponse()

        with ask("POST", "login", json.dumps({"token": daemon.token})) as answer:
            assert cookies_of(answer)[0]["secure"] and answer.read()
        assert not json.load(ask("POST", "reload"))["needs_restart"]
        make_certificate(tmp_path, "own")
        assert json.load(ask("POST", "reload"))["needs_restart"]
        with ask("GET", "stream") as answer:
            assert next(news(answer))[0] == "cameras"


def test_a_bad_certificate_or_key_is_named(cli, tmp_path):
    certificate, key = make_certificate(tmp_path, "own")
    _, other_key = make_certificate(tmp_path, "other")
    config = tmp_path / "egret.conf"
    for files, complaint in [
        ((tmp_path / "absent", key), "tls_certificate"),
        ((key, key), "holds no CERTIFICATE"),
        ((certificate, certificate), "holds no PRIVATE KEY"),
        ((certificate, other_key), "is not the key of"),
    ]:
        config.write_text(f"[http]\n{tls_settings(*files)}")
        assert complaint in cli.error("check", "--config", config)
