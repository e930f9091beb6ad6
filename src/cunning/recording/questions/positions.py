"""Which spot a `find_position` chose, and what ruled out the others."""

import collections
import operator
from typing import Any

from ... import model
from ...model.calls import Call
from ...model.outline import descendants
from ..frames import Event
from .moment import Moment
from .wording import counted, listed, scores, shown


def position_text(query: Event) -> str:
    candidates, winner = query["candidates"], query["winner"]
    vetoes = collections.Counter(each["veto"] for each in candidates if each["veto"])
    fates = [
        f"{count} {veto if veto == 'unreachable' else f'vetoed by {veto}'}"
        for veto, count in vetoes.most_common()
    ]
    fates += [f"{query['untried']} not tried"] if query["untried"] else []
    among = counted(len(candidates) + query["untried"], "candidate")
    if winner is None:
        return f"find_position found no spot among {among}" + (f": {listed(fates)}" if fates else "")
    others = [each["score"] for at, each in enumerate(candidates) if at != winner and not each["veto"]]
    own, *rest = scores(candidates[winner]["score"], *sorted(others, key=float)[-1:])
    fates[:0] = [f"{len(others)} more eligible (the best with {rest[0]})"] if others else []
    chosen = f"find_position chose {shown(candidates[winner]['target'])} with {own}, among {among}"
    return f"{chosen}: {listed(fates)}" if fates else chosen


def position_lines(moment: Moment) -> list[str]:
    """Tell of this tick's queries, and of those that a running sequence has gone on from."""
    lines = [position_text(query) for query in moment.events("position")]
    for sequence in map(moment.outline.nodes.get, moment.running):
        for finder in _passed_finders(moment, sequence) if isinstance(sequence, model.Sequence) else ():
            queries = operator.methodcaller("events", "position", node=finder.id)
            if not queries(moment) and (earlier := moment.last_with(queries, getattr(sequence, "id", ""))):
                lines.append(f"At tick {earlier.tick}, {position_text(queries(earlier)[-1])}")
    return lines


def _passed_finders(moment: Moment, sequence: Any) -> list[Any]:
    count = next((at for at, step in enumerate(sequence.do) if step.id in moment.running), 0)
    nodes = (node for step in sequence.do[:count] for node in descendants(step))
    return [node for node in nodes if isinstance(node, Call) and node.word == "find_position"]
