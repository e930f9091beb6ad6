"""Plays a session to its end, in a window or headless. Only drawing needs pygame, and only a horde LLVM."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING

from cunning.arena.session import Session
from cunning.arena.world import STEP

if TYPE_CHECKING:
    from cunning.arena.horde.screen import HordeScreen
    from cunning.arena.horde.session import HordeSession
    from cunning.arena.view.screen import Screen


def new_session(seed: int, assets: Path | None, horde: int | None) -> Session | HordeSession:
    if horde is None:
        return Session(seed, assets)
    from cunning.arena.horde.session import HordeSession

    return HordeSession(horde, seed)


def play_in_window(
    session: Session | HordeSession, seconds: float | None, screenshot: Path | None, save_file: Path
) -> None:
    from cunning.arena.view.screen import Screen, save_frame
    from cunning.arena.view.window import Window

    screen = _screen_for(session)
    if isinstance(screen, Screen):
        Window(screen, save_file).run(seconds)
    else:
        from cunning.arena.horde.window import HordeWindow

        HordeWindow(screen).run(seconds)
    if screenshot is not None:
        save_frame(screen.draw(), screenshot)


def play_headless(
    session: Session | HordeSession, seconds: float | None, screenshot: Path | None, *, in_real_time: bool
) -> None:
    screen = None if screenshot is None else _screen_for(session)
    due = time.monotonic()
    while not session.is_over(seconds):
        if in_real_time:
            now = time.monotonic()
            due = max(due + STEP, now)
            time.sleep(due - now)
        if session.is_held():
            continue
        session.step()
        if screen is not None:
            screen.follow()
    if screen is not None and screenshot is not None:
        from cunning.arena.view.screen import save_frame

        save_frame(screen.draw(), screenshot)


def _screen_for(session: Session | HordeSession) -> Screen | HordeScreen:
    if isinstance(session, Session):
        from cunning.arena.view.screen import Screen

        return Screen(session)
    from cunning.arena.horde.screen import HordeScreen

    return HordeScreen(session)
