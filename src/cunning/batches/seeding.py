"""Seeds the global generators of `random` and NumPy."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from .native_modules import on_native_import

IMPORT_SEED = 0
"""What a game draws while it is imported must be the same in every process."""
_NUMPY = "numpy.random.mtrand"


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """NumPy's is seeded also if it is first imported inside, so a game without NumPy need not load it."""

    def seed_numpy(module: ModuleType) -> None:
        if module.__name__ == _NUMPY:
            module.seed(seed if seed < 2**32 else divmod(seed, 2**32))

    random.seed(seed)
    if _NUMPY in sys.modules:
        seed_numpy(sys.modules[_NUMPY])
    remove = on_native_import(seed_numpy)
    try:
        yield
    finally:
        remove()
