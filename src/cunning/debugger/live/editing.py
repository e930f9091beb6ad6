"""Opens a running game's assets in the editor, and reloads each save into the game."""

import contextlib

from ...editing import AssetFile
from ...formats.watching import watch
from ...runtime.tooling import logger
from ..editor.answers import Editor, Files
from ..source import RefusalError, Source
from .game import Game


def live_editor(game: Game, source: Source) -> Editor:
    def files() -> Files:
        for name, origin in game.roster.origins.copy().values():
            own, *others = AssetFile.all_of(origin)
            yield own, name
            yield from ((other, None) for other in others)

    def reload() -> None:
        """This is done even if the game watches no files, since its user asked for it by saving."""
        try:
            with contextlib.closing(watch(*game.reloadable_hosts())) as watcher:
                watcher.check()
        except Exception:
            logger.exception("the game's code failed while a save from the editor was reloaded")

    def ask_for_a_reload() -> None:
        # A game that has stopped ticking refuses, but the save has been made.
        with contextlib.suppress(RefusalError):
            game.submit(reload)

    return Editor(files, source, ask_for_a_reload)
