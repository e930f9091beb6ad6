"""The recorder behind a live debugger."""

from ...recording.recorder import Recorder
from ...runtime import Brain


class LiveRecorder(Recorder):
    """Records only the watched brains. It is told when a frame begins, so a pause takes no ticks."""

    def __init__(self, keep: float) -> None:
        super().__init__(keep=keep)

    def id_of(self, brain: Brain) -> int:
        """Return the id that a brain has, or will have once it is recorded."""
        if brain not in self._ids:
            self._agent_count += 1
            self._ids[brain] = self._agent_count
        return self._ids[brain]

    def begin_frame(self) -> None:
        self._ticked.clear()
        super()._count_frame(id(self))

    def _count_frame(self, ticker: int) -> None:
        pass
