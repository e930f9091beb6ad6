"""HTML as a tree of elements. A string in it is always text, so a game's names cannot become markup."""

from collections.abc import Iterable
from typing import TypeAlias
from xml.etree.ElementTree import Element

Content: TypeAlias = Element | str | Iterable["Content"] | None


def tag(selector: str, /, *children: Content, **attributes: str | float) -> Element:
    """`selector` is the element's name and its classes, as in CSS: `td.number.dim`."""
    name, *classes = selector.split(".")
    given = {"class": " ".join(filter(None, classes)), **attributes}
    element = Element(name, {key.replace("_", "-"): str(value) for key, value in given.items() if value})
    _append(element, children)
    return element


def _append(parent: Element, content: Content) -> None:
    if isinstance(content, Element):
        parent.append(content)
    elif isinstance(content, str):
        if len(parent):
            parent[-1].tail = (parent[-1].tail or "") + content
        else:
            parent.text = (parent.text or "") + content
    else:
        for each in content or ():
            _append(parent, each)
