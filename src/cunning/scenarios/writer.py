"""Writes a scenario as YAML that reads back the same."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..formats.yaml_writing import write_yaml
from .reader import SCENARIO_FORMAT, VERSION_KEY
from .story import SIMPLE_STEPS, Expect, Finish, Scenario, Send, Step, Story, Ticks

_STEP_IN_BRACES = re.compile(r"^( {4,6}- )\{(.*)\}$", re.MULTILINE)
"""No other list of mappings is indented so little."""


def write_scenario(scenario: Scenario, notes: Iterable[str] = ()) -> str:
    """Return the text of a scenario's file, with `notes` as a comment at its top."""
    stories: dict[str, Any] = {}
    for story in scenario.stories:
        name, count = story.name, 1
        while name in stories:
            count += 1
            name = f"{story.name} ({count})"
        stories[name] = _story(story)
    asset = {} if scenario.asset is None else {"asset": scenario.asset}
    lines = (line for note in notes for line in note.splitlines())
    comment = "".join(f"# {''.join(c if c.isprintable() else ' ' for c in line)}\n" for line in lines)
    text = write_yaml({VERSION_KEY: SCENARIO_FORMAT, **asset, "stories": stories})
    return comment + _STEP_IN_BRACES.sub(r"\1\2", text)


def _story(story: Story) -> Any:
    steps = [step_as_data(step) for step in story.steps]
    settings = _given_fields(story, "name", "steps", "is_early_export")
    return {**settings, "steps": steps} if settings else steps


def step_as_data(step: Step) -> dict[str, Any]:
    match step:
        case Send():
            return {"send": _shortened(_given_fields(step), "name")}
        case Finish():
            return {"fail" if step.failed else "finish": _shortened(_given_fields(step, "failed"), "action")}
        case Ticks():
            return {"ticks": step.count if step.dt is None else {"count": step.count, "dt": step.dt}}
        case Expect():
            return {"expect": _shortened(_given_fields(step), "in")}
    word = next(word for word, kind in SIMPLE_STEPS.items() if isinstance(step, kind))
    return {word: _plain(getattr(step, dataclasses.fields(step)[-1].name))}


def _shortened(fields: dict[str, Any], main: str) -> Any:
    return fields.get(main) if fields.keys() <= {main} else fields


def _given_fields(part: Any, *without: str) -> dict[str, Any]:
    given = {}
    for field in dataclasses.fields(part):
        value = getattr(part, field.name)
        is_names = field.default == ()
        is_empty = (is_names or field.default_factory is dict) and not value
        if field.name not in ("place", *without) and not is_empty and value != field.default:
            given[field.name.removesuffix("_")] = _plain(value[0] if is_names and len(value) == 1 else value)
    return given


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
