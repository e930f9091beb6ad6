"""Reads XML into elements that know their places, and refuses those that are not covered."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from ...expressions import did_you_mean
from ...model.faults import DefinitionError, Faults, Place
from ..yaml_typos import FENCE_ADVICE

NAMESPACE = "http://www.w3.org/2005/07/scxml"
DEEPEST_ELEMENT = 100
MOST_ELEMENTS = 100_000

_STEPS = "raise send cancel log assign if"
_IN_A_STATE = "onentry onexit transition state parallel history datamodel"
_GRAMMAR = {
    # element: (attributes, children)
    "scxml": (
        "initial name version datamodel binding exmode",
        "state parallel final initial datamodel transition",
    ),
    "state": ("id initial", f"{_IN_A_STATE} final initial"),
    "parallel": ("id", _IN_A_STATE),
    "final": ("id", "onentry onexit"),
    "initial": ("id", "transition"),
    "history": ("id type", "transition"),
    "transition": ("event cond target type", _STEPS),
    "onentry": ("", _STEPS),
    "onexit": ("", _STEPS),
    "datamodel": ("", "data"),
    "data": ("id expr", ""),
    "assign": ("location expr", ""),
    "raise": ("event", ""),
    "send": ("event eventexpr target type id delay delayexpr", ""),
    "cancel": ("sendid", ""),
    "log": ("label expr", ""),
    "if": ("cond", f"{_STEPS} elseif else"),
    "elseif": ("cond", ""),
    "else": ("", ""),
}
_HOLD_VALUES = ("data", "assign")
_UNSUPPORTED_ELEMENTS = ("script", "invoke", "finalize", "foreach", "donedata", "content", "param")
_UNSUPPORTED_ATTRIBUTES = ("src", "targetexpr", "typeexpr", "idlocation", "namelist", "sendidexpr")
# Tools that follow drafts of the standard still write these on <scxml>.
_DRAFT_NAMES = {"initialstate": "initial", "profile": "datamodel"}
_XINCLUDE = re.compile(r"http://www\.w3\.org/200[13]/XInclude")
# Among steps, an element of another namespace is a custom action, unless it is an editor's note.
_EDITORS_NAMESPACE = re.compile(r"editor|layout|metadata|diagram|qt\.io|visual-scxml|\bviz\b", re.IGNORECASE)
_EDITORS_TAG = re.compile(
    r"editor\w*|(layout|metadata|geometry|position|bounds|(way|bend)points?)(info|data)?", re.IGNORECASE
)
_ADVICE = {
    expat.errors.XML_ERROR_MISPLACED_XML_PI: "nothing may come before <?xml, not even a blank line",
    expat.errors.XML_ERROR_UNDEFINED_ENTITY: "XML has only &lt; &gt; &amp; &quot; and &apos;",
}
_TYPOS = (
    # What comes before the spot, what comes after it, and the advice.
    ("", "`", FENCE_ADVICE),
    ("", "[\u00a0\u3000]", "this is a no-break or wide space; use plain spaces"),
    ("", "[\u2018\u201c\u201d\u201e]", 'a value needs straight quotes: "'),
    (r"--\Z", "", 'a comment cannot hold "--"'),
    (r"""(?i)\A.{0,60}encoding=["']utf8""", "[^\0-\x7f]", 'in XML, write encoding="UTF-8"'),
    ("", "[\ufffd\0-\x08]", "save the file as plain UTF-8"),
    ("", "", 'write "<" as &lt; and "&" as &amp;'),
)


@dataclass(eq=False)
class Element:
    tag: str
    namespace: str
    attributes: dict[str, str]
    place: Place
    parent: "Element | None"
    children: "list[Element]" = field(default_factory=list)
    text: list[str] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        """Editors write an attribute that is not set as an empty one, so both give empty text."""
        return self.attributes.get(attribute, "").strip()

    def all(self, *tags: str) -> "list[Element]":
        return [child for child in self.children if child.tag in tags]

    def descendants(self, *tags: str) -> "Iterator[Element]":
        """Yield the elements of these kinds at any depth, in document order."""
        pending = self.children[::-1]
        while pending:
            element = pending.pop()
            if element.tag in tags:
                yield element
            pending += reversed(element.children)


def read_elements(data: bytes, file: str, faults: Faults) -> Element:
    """Return the `<scxml>` element, with only what is covered inside it. The rest is reported."""
    root = _XmlReader(file, faults).read(data)
    if root.tag != "scxml":
        raise faults.refusal(root.place, f"an SCXML chart begins with <scxml>, not <{root.tag}>")
    if root.namespace not in (NAMESPACE, ""):
        raise faults.refusal(root.place, f'SCXML\'s namespace is "{NAMESPACE}", not "{root.namespace}"')
    for old, new in _DRAFT_NAMES.items():
        if root.get(old) and not root.get(new):
            root.attributes[new] = root.get(old)
        root.attributes.pop(old, None)
    _check(root, faults)
    return root


class _XmlReader:
    def __init__(self, file: str, faults: Faults) -> None:
        self.file = file
        self.faults = faults
        self.open = [Element("", "", {}, Place(file, 1, 1), None)]
        self.count = 0
        self.parser = parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler = self.begin
        parser.EndElementHandler = lambda _: self.open.pop()
        parser.CharacterDataHandler = self.hold
        parser.StartDoctypeDeclHandler = self.doctype

    def read(self, data: bytes) -> Element:
        try:
            self.parser.Parse(data, True)
        except expat.ExpatError as error:
            place = Place(self.file, error.lineno, error.offset + 1)
            sentence = self.explain(expat.errors.messages[error.code], data, self.parser.ErrorByteIndex)
            raise self.faults.refusal(place, sentence) from None
        except DefinitionError:
            raise
        except (ValueError, LookupError) as error:
            raise self.refusal(f"this file's encoding cannot be read ({error}); save it as UTF-8") from None
        return self.open[0].children[0]

    def explain(self, cause: str, data: bytes, at: int) -> str:
        if cause == expat.errors.XML_ERROR_NO_ELEMENTS and not self.count:
            return "this file is empty; an SCXML chart begins with <scxml>"
        sentence = f"this is not well-formed XML: {cause.removeprefix('not well-formed ').strip('()')}"
        if cause in _ADVICE:
            return f"{sentence}; {_ADVICE[cause]}"
        if cause == expat.errors.XML_ERROR_INVALID_TOKEN:
            before, after = data[:at].decode(errors="replace"), data[at:][:8].decode(errors="replace")
            typos = (why for left, right, why in _TYPOS if re.search(left, before) and re.match(right, after))
            return f"{sentence}; {next(typos)}"
        if cause in (expat.errors.XML_ERROR_TAG_MISMATCH, expat.errors.XML_ERROR_NO_ELEMENTS):
            last = self.open[-1]
            return (
                f"{sentence}; <{last.tag}> on line {last.place.line} is still open" if last.tag else sentence
            )
        return sentence

    def place(self) -> Place:
        return Place(self.file, self.parser.CurrentLineNumber, self.parser.CurrentColumnNumber + 1)

    def refusal(self, sentence: str) -> DefinitionError:
        return self.faults.refusal(self.place(), sentence)

    def hold(self, text: str) -> None:
        self.open[-1].text.append(text)

    def doctype(self, _: str, system: str | None, public: str | None, has_declarations: bool) -> None:
        if system or public or has_declarations:
            raise self.refusal(
                "this DOCTYPE can declare entities, and entity expansion is not allowed; remove the DOCTYPE"
            )

    def begin(self, name: str, attributes: dict[str, str]) -> None:
        self.count += 1
        if self.count > MOST_ELEMENTS:
            raise self.refusal(f"this chart has more than the limit of {MOST_ELEMENTS:,} elements")
        if len(self.open) > DEEPEST_ELEMENT:
            raise self.refusal(f"this nests deeper than the limit of {DEEPEST_ELEMENT} levels")
        namespace, _, tag = name.rpartition(" ")
        own = {key.removeprefix(f"{NAMESPACE} "): value for key, value in attributes.items()}
        own = {key: value for key, value in own.items() if value and " " not in key}
        element = Element(tag, namespace, own, self.place(), self.open[-1])
        self.open[-1].children.append(element)
        self.open.append(element)


def _check(element: Element, faults: Faults) -> None:
    attributes, children = (words.split() for words in _GRAMMAR[element.tag])
    for name in element.attributes:
        if name in _UNSUPPORTED_ATTRIBUTES:
            faults.add(element.place, f'"{name}" on <{element.tag}> is not supported')
        elif name not in attributes:
            faults.add(element.place, f'<{element.tag}> has no "{name}"{did_you_mean(name, attributes)}')
    # Stray punctuation means nothing, but words may be a tag that lost its "<".
    if re.search(r"\w", text := "".join(element.text).strip()) and element.tag not in _HOLD_VALUES:
        faults.add(element.place, f'<{element.tag}> cannot hold text, but has "{text.splitlines()[0][:40]}"')
    written, element.children = element.children, []
    for child in written:
        if element.tag in _HOLD_VALUES and not _is_editors_note(child):
            faults.add(child.place, f"XML as a value, here <{child.tag}>, is not supported")
        elif _XINCLUDE.fullmatch(child.namespace):
            faults.add(child.place, f"XInclude's <{child.tag}> is not supported; put what it includes here")
        elif child.namespace not in (NAMESPACE, ""):
            if "raise" in children and not _is_editors_note(child):
                faults.add(child.place, f"the custom action <{child.tag}> is not supported")
        elif child.tag in children:
            _check(child, faults)
            element.children.append(child)
        elif child.tag in _UNSUPPORTED_ELEMENTS:
            faults.add(child.place, f"<{child.tag}> is not supported")
        elif child.tag in _GRAMMAR:
            faults.add(child.place, f"<{child.tag}> cannot be inside <{element.tag}>")
        else:
            faults.add(child.place, f"SCXML has no <{child.tag}>{did_you_mean(child.tag, children)}")


def _is_editors_note(element: Element) -> bool:
    is_foreign = element.namespace not in (NAMESPACE, "")
    return is_foreign and bool(
        _EDITORS_NAMESPACE.search(element.namespace) or _EDITORS_TAG.fullmatch(element.tag)
    )
