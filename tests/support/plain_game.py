"""A game for compiled code that notes each call, and answers as a test tells it to."""

import contextlib
from dataclasses import dataclass

from click.testing import CliRunner

from cunning.cli import main
from cunning.compiling.remote import build, running
from cunning.compiling.settings import Capacities, Settings
from cunning.formats.loading import load_for_a_tool

STRICT = ("-Wall", "-Wextra", "-Werror", "-pedantic")
FLAGS = {"c": ("-std=c99", *STRICT, "-fsanitize=address,undefined", "-fno-sanitize-recover=all")}
FLAGS["csharp"] = ("-warnaserror", "-langversion:6", "-checked+")
REFUSED, RESTARTED, CONTINUED = range(3)


def cunning(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@dataclass(frozen=True)
class Thing:
    name: str


class PlainGame:
    named = Thing

    def __init__(self):
        self.calls, self.answers = [], {}

    def name_of(self, thing):
        return thing.name

    def answer(self, hook, _brain, *given):
        self.calls.append((hook, given))
        return self.answers.get(hook)

    def take(self, hook):
        """Return the last argument of each call of a hook since this was last asked."""
        taken = [given[-1] for name, given in self.calls if name == hook]
        self.calls = [each for each in self.calls if each[0] != hook]
        return taken


@contextlib.contextmanager
def playing(files, target, folder, *, traces=False, is_sanitized=False, **capacities):
    """Give the game and the compiled program, which has one brain of each asset."""
    blueprints = [load_for_a_tool(file, {}, {}, None)._blueprint for file in files]
    settings, game = Settings(traces=traces, capacities=Capacities(**capacities)), PlainGame()
    flags = [each for each in FLAGS.get(target, ()) if is_sanitized or "sanitize" not in each]
    with running(build(blueprints, target, folder, settings, *flags), game) as remote:
        remote.answer = game.answer
        for number in range(len(files)):
            remote.spawn(number, Thing(f"npc{number}"), 1, 0)
        yield game, remote
