"""Builds compiled code with `driver.py` for its game, and plays it from Python."""

import contextlib
import os
import shutil
import socket
import struct
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..model.blueprint import Blueprint
from .cast import Cast
from .driver import Driver
from .emitters import EMITTERS
from .lowering import lower
from .notation import CompiledMessage, Things, parse, spell
from .settings import Settings

PROGRAMS: dict[str, list[tuple[str, ...]]] = {
    "c": [("cc", "gcc", "clang")],
    "csharp": [("mcs",), ("mono",)],
    "js": [("node",)],
    "gdscript": [("godot3-server", "godot", "godot4", "godot3")],
}
"""What each target needs on the PATH: one of each group."""
_SECONDS_TO_CONNECT = 60
SECONDS_FOR_A_COMMAND = 30.0
_SECONDS_BETWEEN_CHECKS = 0.1


class ToolError(RuntimeError):
    """A compiler is missing or refused the code, or the program ended or hangs."""


def programs_for(target: str) -> list[str]:
    found = [next(filter(None, map(shutil.which, group)), None) for group in PROGRAMS[target]]
    for group, program in zip(PROGRAMS[target], found, strict=True):
        if program is None:
            raise ToolError(f"{target} needs {' or '.join(group)}, which is not on the PATH")
    return [str(each) for each in found]


def build(
    blueprints: Sequence[Blueprint], target: str, folder: Path, settings: Settings, *flags: str
) -> list[str]:
    """Return the command that runs it. `flags` go to the compiler."""
    return build_lowered(lower(blueprints, settings), target, folder, *flags)


def build_lowered(cast: Cast, target: str, folder: Path, *flags: str) -> list[str]:
    programs = programs_for(target)
    files = EMITTERS[target](cast, Driver(cast)).files()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    sources, program = (
        [str(folder / name) for name in files if name.endswith((".c", ".cs"))],
        str(folder / "main.exe"),
    )
    if sources:
        output = ["-o", program, "-lm"] if target == "c" else [f"-out:{program}"]
        result = subprocess.run(
            [programs[0], *flags, *sources, *output], capture_output=True, text=True, check=False
        )
        if result.returncode:
            raise ToolError(f"{programs[0]} refused the code:\n{result.stdout}{result.stderr}")
        return [*programs[1:], program]
    if target == "js":
        return [*programs, str(folder / "main.mjs")]
    return [*programs, "--headless", "--no-window", "--path", str(folder), "-s", "main.gd"]


class Remote:
    """`answer(hook, brain, *arguments)` is the game. It may give commands, and returns the hook's result."""

    def __init__(self, write: Callable[[str], object], read: Callable[[], str], things: Things) -> None:
        self._write, self._read, self.things = write, read, things
        self.answer: Callable[..., object] = lambda *_: None
        self.count = 0
        self._open_hooks, self._is_waiting, self._seconds_waited = 0, False, 0.0

    def spawn(self, archetype: int, agent: object, seed: int, offset: int) -> int:
        """Return the new brain's number."""
        self._run(f"spawn {archetype}")
        brain, self.count = self.count, self.count + 1
        self.command(brain, "agent", agent)
        self.command(brain, "offset", offset)
        self.reseed(brain, seed)
        return brain

    def reseed(self, brain: int, seed: int) -> None:
        self.command(brain, "halves", *divmod(seed % 2**64, 2**32))

    def command(self, brain: int, name: str, *arguments: object) -> Any:
        """Do one of `Driver`'s commands. A list stands for a list, and a tuple for a point."""
        results = self._run(self.line(brain, name, *arguments))
        return results[0] if results else None

    def show(self, brain: int) -> tuple[dict[str, Any], list[str]]:
        """Return its blackboard and its active paths."""
        blackboard, *active = self._run(f"{brain} show")
        return blackboard, active

    def queue(self, brain: int) -> list[CompiledMessage]:
        return self._run(f"{brain} queue:")

    def line(self, brain: int, name: str, *arguments: object) -> str:
        return f"{brain} {name}: {' '.join(spell(each, self.things) for each in arguments)}"

    def reply(self, result: object) -> str:
        """Return the line that ends a hook."""
        return f"return {spell(result, self.things)}"

    def exchange(self, line: str) -> tuple[bool, list[Any]]:
        """Send a command or a reply. Return whether a hook is called next, and its name and arguments."""
        if not self._open_hooks:
            self._seconds_waited = 0.0
        self._is_waiting, error = True, None
        self._write(f"{line}\n")
        if (said := self._read()).strip() == "error":
            error, said = self._read().strip(), self._read()
        self._is_waiting = False
        word, _, rest = said.partition(" ")
        if word.strip() not in ("call", "done"):
            raise ToolError("the compiled program ended")
        self._open_hooks += (word == "call") - line.startswith("return ")
        if error is not None:
            self.answer("report_error", None, error)
        return word == "call", parse(rest, self.things)

    @contextlib.contextmanager
    def watched(self, kill: Callable[[], None]) -> Iterator[None]:
        """Kill a program that takes too long over one command. The time in Python's hooks does not count."""

        def watch() -> None:
            while not (hangs.is_set() or is_over.wait(_SECONDS_BETWEEN_CHECKS)):
                self._seconds_waited += _SECONDS_BETWEEN_CHECKS * self._is_waiting
                if self._seconds_waited > SECONDS_FOR_A_COMMAND:
                    hangs.set()
                    kill()

        is_over, hangs = threading.Event(), threading.Event()
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        except (ToolError, OSError):
            if hangs.is_set():
                sentence = f"the compiled program hangs: one step took over {SECONDS_FOR_A_COMMAND:g} seconds"
                raise ToolError(sentence) from None
            raise
        finally:
            is_over.set()

    def _run(self, line: str) -> list[Any]:
        while True:
            is_call, values = self.exchange(line)
            if not is_call:
                return values
            line = self.reply(self.answer(*values))


@contextlib.contextmanager
def running(command: Sequence[str], things: Things) -> Iterator[Remote]:
    """Godot has no standard input, so it connects to a port of this machine's own."""
    with contextlib.ExitStack() as stack:
        errors = stack.enter_context(tempfile.TemporaryFile())
        server = (
            stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            if command[-1].endswith(".gd")
            else None
        )
        environment = os.environ | ({} if server is None else {"CUNNING_PORT": str(server.getsockname()[1])})
        output = subprocess.PIPE if server is None else errors
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=errors, env=environment
        )
        stack.enter_context(process)
        stack.callback(_close_input, process)
        stack.callback(process.kill)
        try:
            if server is None:
                remote = _over_pipes(process, things)
            else:
                remote = _over_socket(stack.enter_context(_accepted(server, process)), things)
            with remote.watched(process.kill):
                yield remote
        except (ToolError, OSError) as error:
            errors.seek(0)
            raise ToolError(f"{error}\n{errors.read().decode(errors='replace')[-4000:]}".strip()) from None
        errors.seek(0)
        # A script error does not end Godot, which goes on with null.
        if b"SCRIPT ERROR" in (said := errors.read()):
            raise ToolError(said.decode(errors="replace")[:4000])


def _close_input(process: "subprocess.Popen[bytes]") -> None:
    """A line that the program ended before taking is still in the buffer, and fails once more."""
    assert process.stdin is not None
    with contextlib.suppress(OSError):
        process.stdin.close()


def _over_pipes(process: "subprocess.Popen[bytes]", things: Things) -> Remote:
    assert process.stdin is not None
    assert process.stdout is not None
    stdin, stdout = process.stdin, process.stdout
    return Remote(
        lambda line: (stdin.write(line.encode()), stdin.flush()), lambda: stdout.readline().decode(), things
    )


def _accepted(server: socket.socket, process: "subprocess.Popen[bytes]") -> socket.socket:
    server.settimeout(0.1)
    for _ in range(_SECONDS_TO_CONNECT * 10):
        with contextlib.suppress(TimeoutError):
            return server.accept()[0]
        if process.poll() is not None:
            break
    raise ToolError("Godot did not run the script")


def _over_socket(connection: socket.socket, things: Things) -> Remote:
    """Godot puts a text's length in four bytes before it."""

    def write(line: str) -> None:
        connection.sendall(struct.pack("<I", len(line.encode())) + line.encode())

    def read() -> str:
        size = int.from_bytes(connection.recv(4, socket.MSG_WAITALL), "little")
        return connection.recv(size, socket.MSG_WAITALL).decode() if size else ""

    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Remote(write, read, things)
