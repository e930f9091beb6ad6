"""What stops a batch. A match that crashes does not."""


class BatchError(Exception):
    """A batch cannot begin or go on. The message says why, and what to do."""


class ChangeError(BatchError):
    """The game is not the one that the stored results were played with."""
