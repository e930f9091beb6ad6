"""The page's types are made from the server's declarations."""

import runpy
from pathlib import Path

import pytest

translate = runpy.run_path(str(Path(__file__).resolve().parents[2] / "web" / "typescript.py"))["translate"]

DECLARATIONS = '''"""A module."""
from typing import Literal, TypeAlias, TypedDict
from ...api import Base

Tree: TypeAlias = "int | list[Tree] | dict[str, Tree]"

class Bird(Base):  # It flies.
    call: Literal["hoot", True] | None  # None if it is mute.
    nests: Sequence[tuple[float, str | None]]
    wings: dict[Literal["left", "right"], bool]
    song: Annotated[Any, "Date"]
'''


def test_declarations_become_typescript_with_their_comments():
    assert translate(DECLARATIONS, "api.py").splitlines()[1:] == [
        'import type { Base } from "../../api.generated";',
        "export type Tree = number | Array<Tree> | { [key: string]: Tree };",
        "/** It flies. */",
        "export interface Bird extends Base {",
        "  /** Null if it is mute. */",
        '  call: "hoot" | true | null;',
        "  nests: Array<[number, string | null]>;",
        '  wings: Record<"left" | "right", boolean>;',
        "  song: Date;",
        "}",
    ]


@pytest.mark.parametrize(
    "source",
    ["X: TypeAlias = Any", "X: TypeAlias = set[int]", "X = 3", "class X(TypedDict, total=False):\n  a: int"],
)
def test_what_has_no_translation_is_refused(source):
    with pytest.raises(ValueError, match=r"(?s)api\.py: `.*` has no translation"):
        translate(source, "api.py")
