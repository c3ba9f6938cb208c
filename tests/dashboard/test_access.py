"""Only a browser that has shown the project's token gets anything from the dashboard."""

import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from cypher.project import Project
from dashboard.access import TOKEN_FILE, OwnerOnly, token_of
from tests.conftest import emptied
from tests.dashboard.conftest import serve

# The real command, except that Streamlit's look-ups of this machine's addresses only leave a file.
WITH_STAND_INS = """
import pathlib
from streamlit import net_util
from dashboard import cli
net_util.get_internal_ip = net_util.get_external_ip = pathlib.Path({!r}).touch
cli.main()
"""
STREAM = "/_stcore/stream"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


@pytest.fixture(scope="module")
def looked_up(tmp_path_factory):
    return tmp_path_factory.mktemp("stand-in") / "looked-up"


@pytest.fixture(scope="module")
def address(server, looked_up, tmp_path_factory):
    program = (sys.executable, "-c", WITH_STAND_INS.format(str(looked_up)))
    with emptied(server, tmp_path_factory.mktemp("project")), serve(program) as address:
        yield address


@pytest.fixture
def token(address):
    return address.printed.partition("?token=")[2]


@pytest.fixture
def cookie(address, token):
    return ask(address, f"/?token={token}").getheader("Set-Cookie").partition(";")[0]


def ask(address, path, method="GET", **headers):
    with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request(method, path, headers=(UPGRADE if path.startswith(STREAM) else {}) | headers)
        return connection.getresponse()


def test_every_route_needs_the_cookie(address, cookie):
    for method, path, status in (
        ("GET", "/", 200),
        ("GET", "/account?id=12", 200),
        ("GET", "/favicon.png", 200),
        ("GET", "/_stcore/health", 200),
        ("GET", "/_stcore/host-config", 200),
        ("GET", "/media/x.csv", 404),
        ("OPTIONS", "/_stcore/upload_file/a/b", 204),
        ("GET", STREAM, 101),
    ):
        assert ask(address, path, method).status == 403, path
        assert ask(address, path, method, Cookie=cookie).status == status, path


def test_a_wrong_token_or_cookie_is_refused_whatever_its_bytes(address, token, cookie):
    name = cookie.partition("=")[0]
    for wrong in ("", token[:-1], token + "0", "%00", "%ff%fe", "%ED%A0%80", "%C3%A9", "%0d%0aA:b", "a" * 4000):
        answer = ask(address, f"/?token={wrong}")
        assert (answer.getheader("Location"), answer.getheader("Set-Cookie")) == ("/", None)
    for wrong in ("", token[:-1], token + "0", "\xff\xfe", '"\\377\\000"', '"', ";;=", "a" * 4000):
        assert [ask(address, path, Cookie=f"{name}={wrong}").status for path in ("/", STREAM)] == [403, 403]
    assert ask(address, "/", Cookie=f'other="\xff {{; ;=; {cookie}').status == 200


def test_the_token_leaves_the_address_which_stays_on_this_host(address, token):
    for path, expected in (
        (f"/posts?words=caf%C3%A9+%26&token={token}&task=", "/posts?words=caf%C3%A9+%26&task="),
        (f"/?token=old&%74oken={token}", "/"),
        (f"//another.example/?token={token}", "/another.example/"),
        (f"/%5Canother.example%0d%0a?token={token}", "/%5Canother.example%0D%0A"),
    ):
        assert ask(address, path).getheader("Location") == expected


def test_a_foreign_origin_is_refused_before_streamlit_looks_anything_up(address, cookie, looked_up):
    port = urlsplit(address).port
    for origin in ("http://another.example", f"http://127.0.0.1:{port + 1}", f"https://127.0.0.1:{port}", "null", ""):
        for path in (STREAM, "/", "/media/x.csv"):
            assert ask(address, path, Cookie=cookie, Origin=origin).status == 403
            assert not looked_up.exists()
    assert ask(address, STREAM, Cookie=cookie, Origin=address).status == 101
    assert ask(address, "/", Cookie=cookie).getheader("Cross-Origin-Resource-Policy") == "same-origin"
    # Docker and SSH can show the dashboard at another port than its own.
    assert ask(address, STREAM, Cookie=cookie, Host="localhost:9000", Origin="http://localhost:9000").status == 101


def test_a_browser_needs_the_token_once_and_follows_links_from_other_sites(browser, address):
    with browser.new_context() as context:
        page = context.new_page()

        def follow(link):
            page.goto(f"data:text/html,<a href='{link}'>link</a>")
            page.get_by_role("link").click()

        follow(f"{address}/rings?ring=1")
        expect(page.locator("body")).to_contain_text("open the address that the `dashboard` command printed")
        follow(address.printed)
        expect(page.get_by_test_id("stMain")).to_contain_text("Add your files")
        assert page.url == f"{address}/"
        assert "flocklens" not in page.evaluate("document.cookie")
        assert next(each for each in context.cookies() if "flocklens" in each["name"])["expires"] > 0
        follow(f"{address}/rings?ring=1")
        expect(page.get_by_test_id("stMain")).to_contain_text("Nothing has been tested")


def test_a_cookie_outlives_a_restart_and_another_projects_visit_but_not_its_token(tmp_path):
    first, second, jar = Project(tmp_path / "first"), Project(tmp_path / "second"), {}

    def start_and_open(project, with_token=False):
        token = token_of(project)
        client = TestClient(OwnerOnly(PlainTextResponse("in"), token), cookies=jar)
        status = client.get(f"/?token={token}" if with_token else "/").status_code
        jar.update(client.cookies)
        return status

    assert start_and_open(first, with_token=True) == 200
    assert start_and_open(second) == 403
    assert start_and_open(second, with_token=True) == start_and_open(first) == start_and_open(second) == 200
    (first.path / TOKEN_FILE).unlink()
    assert start_and_open(first) == 403


@pytest.mark.parametrize("damaged", [b"", b"\n", b"abc", b"\xff" * 48])
def test_a_damaged_token_is_replaced_by_one_that_only_the_owner_reads(tmp_path, damaged):
    project = Project(tmp_path)
    (path := tmp_path / TOKEN_FILE).write_bytes(damaged)
    assert len(token := token_of(project)) == 48
    assert path.read_text() == token
    assert path.stat().st_mode & 0o777 == 0o600 or sys.platform == "win32"  # which has no such modes
