"""Checks a file, and all that depends on it."""

from pathlib import Path

from ...editing.asset_file import real_path
from ...editing.projects import Project
from ...model.faults import DefinitionError, Fault
from ...runtime import Archetype
from ...scenarios.reader import read_scenario
from . import api
from .view import View


def check_with_users(project: Project, path: Path) -> api.CheckReport:
    """A problem that a variant has from its base is told once, as the base's."""
    view, users = View(project.file(path), project.text(path), project), project.assets_using(path)
    is_asset = project.has_root(path)
    report: api.CheckReport = {"faults": [], "findings": [], "unchecked": []}
    loaded: dict[Path, Archetype] = {}
    for each in [path, *users] if is_asset else users:
        try:
            loaded[each] = project.load(each)
        except DefinitionError as error:
            if each == path or not is_asset:
                return report  # The view has these faults.
            report["faults"] += [view.fault(fault, project.name(each)) for fault in error.faults]
    for scenario in project.scenarios(*loaded):
        try:
            text = project.any_text(scenario)
            read_scenario(
                scenario, lambda asset: loaded.get(real_path(asset)) or project.load(real_path(asset)), text
            )
        except DefinitionError as error:
            report["faults"] += map(view.fault, error.faults)
    report["unchecked"] += [] if is_asset else _unused(project, path, users)
    try:
        from ...analysis import check

        checked = {each: check(archetype) for each, archetype in loaded.items()}
    except ModuleNotFoundError as error:
        report["unchecked"].append(f"Nothing was checked: {error}.")
        return report
    findings: dict[object, api.Finding] = {}
    for each, result in checked.items():
        asset = "" if each == path else project.name(each)
        for finding in result.findings:
            file = real_path(finding.file)
            fault = view.fault(Fault(finding.file, finding.line, finding.column, finding.message), asset)
            # A user's own troubles are no concern of a shared file.
            if is_asset or file == path:
                key = (file, finding.line, finding.column, finding.message)
                findings.setdefault(key, {**fault, "code": finding.code, "node": finding.node or None})
        report["unchecked"] += [f"Not checked: {question.message}." for question in result.unchecked]
    return {
        **report,
        "findings": list(findings.values()),
        "unchecked": list(dict.fromkeys(report["unchecked"])),
    }


def _unused(project: Project, path: Path, users: list[Path]) -> list[str]:
    if not users:
        return ["No asset includes this file, so its definitions are not checked."]
    defined = project.own(path).get("define")
    names = [
        name
        for name in (defined if isinstance(defined, dict) else ())
        if not any(project.uses(user, path, name) for user in users)
    ]
    return (
        [f"Not checked, since no asset uses {'them' if names[1:] else 'it'}: {', '.join(names)}."]
        if names
        else []
    )
