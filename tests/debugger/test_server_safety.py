"""Who the server answers, and `cunning debug` as it is typed."""

import contextlib
import logging
import mimetypes
import socket
import sqlite3
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from click.testing import CliRunner
from websockets.exceptions import ConnectionClosed, InvalidStatus

from cunning import Recorder
from cunning.cli import main
from cunning.debugger import serve
from support.patience import PATIENCE
from support.watchman import garrison, play


@pytest.fixture
def game(run_game):
    director, _ = garrison("Ann")
    return run_game(director, lambda: play(director, 1))


@pytest.fixture
def recording(tmp_path):
    director, _ = garrison("Ann")
    with Recorder(tmp_path / "run.db").attach(director):
        play(director, 5)
    return tmp_path / "run.db"


@pytest.fixture
def start(client_of):
    """Run a command until the test ends, and return a client for the address that it prints first."""
    with contextlib.ExitStack() as stack:

        def run(*arguments):
            command = [sys.executable, "-m", "cunning", *map(str, arguments), "--no-browser"]
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            return client_of(process.stdout.readline().split()[-1])

        yield run


def status_of(client, path, body=None, **headers):
    try:
        client.fetch(path, body, **headers)
    except HTTPError as refusal:
        return refusal.code
    return 200


def test_each_server_is_on_loopback_with_a_token_of_its_own(game, recording, serve_recording):
    other = serve_recording(recording)
    assert game.url.startswith("http://127.0.0.1:")
    assert len(game.token) >= 32
    assert status_of(game, f"/api/session?token={other.token}") == 403


@pytest.mark.parametrize("query", ["", "?token=", "?token=guess", "?token=%C3%A9"])
def test_without_the_token_there_is_the_page_but_no_data_and_no_command(game, query):
    assert status_of(game, f"/{query}") == 200
    assert status_of(game, f"/api/agents{query}") == 403
    assert status_of(game, f"/api/command{query}", b'{"do": "pause"}') == 403
    with pytest.raises(InvalidStatus):
        game.connect(game.socket_url.partition("?")[0] + query).__enter__()
    assert game.get("session")["live"]["paused"] is False


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://site.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "site.example"},
        {"Host": "localhost.example", "Origin": "http://localhost.example"},
    ],
)
def test_another_site_is_refused_even_with_the_token(game, headers):
    assert status_of(game, f"/api/agents?token={game.token}", Origin=game.origin) == 200
    assert status_of(game, f"/api/agents?token={game.token}", **headers) == 403
    assert status_of(game, f"/api/command?token={game.token}", b'{"do": "pause"}', **headers) == 403
    assert status_of(game, "/", **headers) == 403


@pytest.mark.parametrize(("suffix", "kind"), [(".js", "text/javascript"), (".css", "text/css")])
def test_the_pages_files_have_their_types_whatever_the_system_says(game, suffix, kind, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    with build_opener(ProxyHandler({})).open(f"{game.origin}/main{suffix}") as response:
        assert response.headers.get_content_type() == kind


def test_another_site_cannot_open_the_socket(game):
    with pytest.raises(InvalidStatus):
        game.connect(origin="http://site.example").__enter__()


@pytest.mark.parametrize("path", ["/../server.py", "/%2e%2e/server.py", "/..%2fserver.py"])
def test_only_the_pages_own_files_are_served(game, path):
    assert status_of(game, path) == 404


@pytest.mark.parametrize("body", [b"", b"\xff", b"[]", b'{"do": []}', b"[" * 50_000, b" " * 100_001], ids=len)
def test_a_command_that_is_not_one_is_refused(game, body):
    assert status_of(game, f"/api/command?token={game.token}", body) == 400


@pytest.mark.parametrize("name", ["uvicorn.access", "uvicorn.asgi", "uvicorn.error"])
def test_a_games_own_uvicorn_logs_as_before_and_the_debugger_adds_nothing(name, caplog, client_of):
    caplog.set_level(logging.DEBUG, name)
    logger = logging.getLogger(name)
    with serve() as debugger:
        client = client_of(debugger.url)
        client.fetch(f"/?token={client.token}")
        with client.connect() as page:
            page.recv()
        logger.info("the game's own")
    assert caplog.messages == ["the game's own"]
    assert (logger.level, logger.propagate, logger.filters) == (logging.DEBUG, True, [])


def test_a_socket_that_talks_nonsense_is_closed_and_the_game_goes_on(game):
    with game.connect() as page:
        page.send('{"watch": "everyone"}')
        with pytest.raises(ConnectionClosed):
            list(page)
    assert game.command("step")["live"]["paused"] is True


def test_a_browser_that_stops_halfway_holds_up_neither_the_game_nor_another_page(game):
    port = int(game.origin.rpartition(":")[2])
    request = "{} /{} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n"
    with contextlib.ExitStack() as stack:
        for text in (
            request.format("POST", f"api/command?token={game.token}", 99),
            request.format("GET", f"api/session?token={game.token}", 99),
            request.format("GET", "main.js", 0) * 20,
        ):
            stack.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(text.encode())
        before = game.command("pause")["last_tick"]
        game.command("step")
        game.command("pause")
        assert game.get("session")["last_tick"] == before + 1


def test_a_recording_takes_no_commands(recording, serve_recording):
    client = serve_recording(recording)
    assert status_of(client, f"/api/command?token={client.token}", b'{"do": "pause"}') == 404


def test_the_command_prints_an_address_that_already_answers(recording, start):
    assert start("debug", recording).get("session")["title"] == "run.db"


def test_the_demo_serves_its_enemies_live_while_it_records_them(start, tmp_path):
    demo = start("demo", "--headless", "--debug", "--record", tmp_path / "run.db")
    # A command would give up on a game that is slow to start. The socket tells of each change, however late.
    with demo.connect() as page:
        while not demo.get("agents", search="imp")["matching"]:
            page.recv(PATIENCE)
    assert demo.get("world", tick=0)["shapes"]


def test_a_port_that_is_taken_is_named(recording):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["debug", str(recording), f"--port={port}", "--no-browser"])
    assert result.exit_code == 2
    assert f"cannot listen on port {port}" in result.stderr


def test_a_file_that_is_no_recording_or_a_newer_one_gets_a_sentence(recording, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Buy more medkits.\n" * 20, encoding="utf-8")
    with contextlib.closing(sqlite3.connect(recording)) as database:
        database.execute("PRAGMA user_version = 99")
    for file, cause in ((notes, "not a cunning recording"), (recording, "newer")):
        result = CliRunner().invoke(main, ["debug", str(file), "--no-browser"])
        assert (result.exit_code, cause in result.stderr) == (2, True)


@pytest.mark.parametrize("package", ["starlette", "uvicorn", "websockets"])
def test_a_missing_package_is_one_line_that_names_the_extra(recording, package):
    script = f"import sys; sys.modules[{package!r}] = None; from cunning.cli import main; main()"
    command = [sys.executable, "-c", script, "debug", recording, "--no-browser"]
    (line,) = subprocess.run(command, capture_output=True, text=True, check=False).stderr.splitlines()
    assert "[debugger]" in line
