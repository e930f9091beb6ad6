"""The emitters of source code, by the word that `--to` takes."""

from .base import Emitter
from .c import C
from .csharp import CSharp
from .gdscript import GDScript
from .javascript import JavaScript

EMITTERS: dict[str, type[Emitter]] = {"c": C, "csharp": CSharp, "js": JavaScript, "gdscript": GDScript}
