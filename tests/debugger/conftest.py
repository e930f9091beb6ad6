"""A real browser, and pages of the debugger on a recording and on a running game."""

import asyncio
import contextlib
import json
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from websockets.sync.client import connect

import cunning.debugger
from cunning import Recorder
from cunning.arena.session import Session
from cunning.debugger.routes import question_routes
from cunning.debugger.server import Server
from cunning.debugger.source import Source
from cunning.recording.recording import Recording
from support.debugger_page import loaded
from support.patience import PATIENCE


class Client:
    """Asks a debugger what its page would. A refusal is an `HTTPError`, with its sentence as `text`."""

    def __init__(self, url):
        self.url = url
        self.origin, _, self.token = url.removesuffix("&edit").partition("/?token=")
        self.socket_url = f"{self.origin.replace('http', 'ws')}/api/live?token={self.token}"
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def fetch(self, path, body=None, **headers):
        request = urllib.request.Request(f"{self.origin}{path}", body, headers)
        try:
            with self._opener.open(request, timeout=PATIENCE) as response:
                return response.read()
        except urllib.error.HTTPError as error:
            with error:
                error.text = error.read().decode()
            error.add_note(error.text)
            raise

    def connect(self, url=None, **options):
        # With a full queue it would answer no ping, and the server would hang up on a slow test.
        options |= {"open_timeout": PATIENCE, "ping_interval": None, "max_queue": None}
        return connect(url or self.socket_url, proxy=None, **options)

    def get(self, question, **query):
        path = f"/api/{question}?{urllib.parse.urlencode(query)}"
        return json.loads(self.fetch(path, Authorization=f"Bearer {self.token}"))

    def editor(self, route, **body):
        headers = {"Authorization": f"Bearer {self.token}"}
        return json.loads(self.fetch(f"/api/editor/{route}", json.dumps(body).encode(), **headers))

    def command(self, do, **arguments):
        body = json.dumps({"do": do, **arguments}).encode()
        return json.loads(self.fetch("/api/command", body, Authorization=f"Bearer {self.token}"))


class RunningGame(Client):
    """A game's loop on a thread of its own. `frames` counts its rounds, paused or not.

    To change the game, a test holds the lock `between_frames`.
    """

    def __init__(self, targets, step, *, asks=True):
        # It must not forget a tick that a slow test goes back to.
        self.debugger = cunning.debugger.serve(targets, keep=10 * PATIENCE)
        super().__init__(self.debugger.url)
        self.frames = 0
        self.between_frames = threading.Lock()
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._play, args=(step, asks))
        self._thread.start()

    def _play(self, step, asks):
        with self.between_frames:
            step()
        while not self._over.wait(1 / 60):
            with self.between_frames:
                if not (asks and self.debugger.paused):
                    step()
            self.frames += 1

    def close(self):
        self._over.set()
        self._thread.join()
        self.debugger.close()


class SteppedGame:
    """A game, and a page that is connected to it."""

    def __init__(self, debugger, client, socket, step):
        self.debugger, self.client, self.socket, self.step = debugger, client, socket, step
        self.get = client.get

    def frames(self, count):
        for _ in range(count):
            if not self.debugger.paused:
                self.step()
        return self.session()

    def session(self):
        self.debugger.paused  # noqa: B018 - ends the frame
        return self.get("session")

    def until(self, is_done, idle=None):
        deadline = time.monotonic() + PATIENCE
        while not is_done():
            assert time.monotonic() < deadline
            (idle or self.session)()
            time.sleep(0.002)

    def command(self, do, idle=None, **arguments):
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(self.client.command, do, **arguments)
            self.until(answer.done, idle)
            return answer.result()

    def watch(self, *agents):
        self.socket.send(json.dumps({"watch": agents}))
        self.until(lambda: self.session()["live"]["watched"] == list(agents))

    def frame(self, agent):
        return self.get("frame", agent=agent, tick=self.session()["last_tick"])


@pytest.fixture(autouse=True)
def patient_server(monkeypatch):
    """The server's own short waits would run out on a busy machine. A test of one sets it again."""
    monkeypatch.setattr("cunning.debugger.live.routes.SECONDS_TO_OBEY", PATIENCE)
    monkeypatch.setattr("cunning.debugger.live.game.SECONDS_TO_RELOAD_A_PAGE", PATIENCE)
    monkeypatch.setattr("cunning.debugger.editor.tuning.sandbox._LONGEST_RUN", PATIENCE)


@pytest.fixture(autouse=True)
def prompt_shutdown(monkeypatch):
    """uvicorn sleeps for a tenth of a second at a time as it closes, which is most of a short test."""
    hasty = {**vars(asyncio), "sleep": lambda seconds: asyncio.sleep(seconds / 5)}
    monkeypatch.setattr("uvicorn.server.asyncio", SimpleNamespace(**hasty))


@pytest.fixture
def step_game(closing, client_of):
    def start(targets, step):
        debugger = closing(cunning.debugger.serve(targets))
        client = client_of(debugger.url)
        socket = closing(client.connect(close_timeout=0.1).__enter__())
        socket.recv(PATIENCE)
        return SteppedGame(debugger, client, socket, step)

    return start


@pytest.fixture
def closing():
    """Closes what it is given when the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda thing: stack.enter_context(contextlib.closing(thing))


@pytest.fixture
def client_of():
    """`client_of(url)` gives a `Client`."""
    return Client


@pytest.fixture
def serve_recording(closing):
    """`serve_recording(path)` gives a `Client`."""

    def serve(path):
        source = Source(closing(Recording.open(path)), Path(path).name)
        return Client(closing(Server(question_routes(source))).url)

    return serve


@pytest.fixture
def run_game(closing):
    """`run_game(director_or_brains, step)` calls `step()` each frame, and gives a `RunningGame`."""
    return lambda targets, step, **options: closing(RunningGame(targets, step, **options))


@pytest.fixture(scope="session")
def arena_recording(tmp_path_factory):
    """The path of a recording of the arena's seed 1, long enough to have Imps, Soldiers and the Warden."""
    path, session = tmp_path_factory.mktemp("arena") / "arena.db", Session(seed=1)
    with Recorder(path) as recorder:
        recorder.attach(session.game.director)
        while not session.is_over(120) and session.visits["Warden"].total() < 1_200:
            session.step()
    return path


@pytest.fixture
def recorded_page(serve_recording, open_page):
    """`recorded_page(path, place)` gives a page that has loaded that recording, at a place like `#tick=3`."""
    return lambda path, place="": loaded(open_page(serve_recording(path).url + place))


@pytest.fixture
def live_page(run_game, open_page):
    """`live_page(director_or_brains, step)` gives a page, and the `RunningGame` that it follows."""

    def open_live(targets, step, **options):
        game = run_game(targets, step, **options)
        return open_page(game.url), game

    return open_live
