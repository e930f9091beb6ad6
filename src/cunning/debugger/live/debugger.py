"""What a game calls to be debugged live."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, Self, TypeAlias

from ...runtime import Brain, Director
from .crowds.registry import is_crowd
from .game import Game, Host

Targets: TypeAlias = "Host | Iterable[Host]"


def serve(*targets: Targets, port: int = 0, open_browser: bool = False, keep: float = 60.0) -> "Debugger":
    """Serve the debugger for directors, brains or crowds from a thread, on loopback, and print its address.

    `port` is a free one by default. The page can go back `keep` seconds of game time.
    """
    return Debugger(*targets, port=port, open_browser=open_browser, keep=keep)


class Debugger:
    """What `serve` returns. Use it from the thread that ticks the brains."""

    def __init__(self, *targets: Targets, port: int, open_browser: bool, keep: float) -> None:
        from ..server import Server
        from .routes import live_routes

        hosts = list(_hosts(targets))
        self._game = Game(keep)
        try:
            self._server = Server(live_routes(self._game, _name_of_the_game()), port)
        except BaseException:
            self._game.close()
            raise
        self.attach(hosts)
        self._server.announce(open_browser=open_browser)

    @property
    def url(self) -> str:
        """The page's address, with its token."""
        return self._server.url

    @property
    def paused(self) -> bool:
        """Whether the page has paused the game. Ask once a frame, and skip the frame's simulation if so.

        It never waits. If the game ticks its brains all the same, they stand still.
        """
        return self._game.ask_if_paused()

    def attach(self, *targets: Targets) -> None:
        """Add directors, brains or crowds. Those that a director spawns are added by themselves."""
        for host in _hosts(targets):
            self._game.attach(host)

    def detach(self, *targets: Targets) -> None:
        """Take out directors, brains or crowds that were added."""
        for host in _hosts(targets):
            self._game.detach(host)

    def draw(
        self,
        shape: Literal["point", "line", "path", "circle", "box", "text"],
        *where: object,
        **style: object,
    ) -> None:
        """Draw a part of the level, once, for the world view. The arguments are those of `ctx.draw`."""
        self._game.recorder.draw(shape, *where, **style)

    def close(self) -> None:
        """Stop serving, and leave the brains as they would be with no debugger."""
        self._server.close()
        self._game.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _name_of_the_game() -> str:
    script = Path(sys.argv[0])
    name = script.parent.name if script.name == "__main__.py" else script.name
    # The page already bears the library's name, which as a program runs the demo.
    return "arena" if Path(name).stem == "cunning" else name


def _hosts(targets: Iterable[Targets]) -> Iterator[Host]:
    for target in targets:
        for host in target if isinstance(target, Iterable) and not isinstance(target, str) else (target,):
            if not (isinstance(host, Brain | Director) or is_crowd(host)):
                raise TypeError(f"the debugger takes crowds, directors and brains, not {host!r}")
            yield host
