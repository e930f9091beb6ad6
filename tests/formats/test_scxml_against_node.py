"""A chart's arithmetic gives what Node gives, at the edges of what a number can be."""

import itertools
import json
import math
from xml.sax.saxutils import quoteattr

import pytest

from cunning import Brain, load

NUMBERS = [
    *(0, -0.0, 1, -1, 2, -3, 0.5, -0.2, -2.5, 0.49999999999999994, 1 - 2**-53, 1 + 2**-52, 1e-10, -1e-200),
    *(709.9, -710.3, 711, 2**52 + 1, 1e21, -1e200, 1.7976931348623157e308, math.nan, math.inf, -math.inf),
]
OF_ONE = """abs sign floor ceil trunc round sqrt cbrt exp expm1 log log1p log2 log10
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"""
OPERATORS = "+ - * / % ** == === < >= && || ??"
EXPRESSIONS = [
    *("-a", "+a", "!a", "Math.hypot(a, 3, b)", "Math.min(0, a, b)", "Math.max(a, -0)", "Math.atan2(-a, b)"),
    *(f"Math.{name}(a)" for name in OF_ONE.split()),
    *(f"Math.{name}(a, b)" for name in ("pow", "atan2", "min", "max", "hypot")),
    *(f"a {operator} b" for operator in OPERATORS.split()),
]
# The value, the sign of a zero, and the truth.
FORMS = ("{}", "1 / ({})", "({}) ? 1 : 0")


@pytest.mark.parametrize("form", FORMS)
def test_every_function_and_operator_agrees_with_node(form, node, tmp_path):
    sources = [form.format(source) for source in EXPRESSIONS]
    pairs = list(itertools.product(NUMBERS, repeat=2))
    results = ", ".join(f"String(+({source}))" for source in sources)
    script = f"console.log(JSON.stringify({json.dumps(pairs)}.map(([a, b]) => [{results}])))"
    (tmp_path / "sums.js").write_text(script)
    expected = json.loads(node(tmp_path / "sums.js"))

    data = "".join(f'<data id="r{index}" expr={quoteattr(source)}/>' for index, source in enumerate(sources))
    (file := tmp_path / "sums.scxml").write_text(
        f'<scxml><datamodel><data id="a" expr="0"/><data id="b" expr="0"/>{data}</datamodel><state/></scxml>'
    )
    archetype, wrong = load(file), []
    for (a, b), row in zip(pairs, expected, strict=True):
        brain = Brain(archetype, blackboard={"a": a, "b": b})
        brain.start()
        for index, (source, theirs) in enumerate(zip(sources, row, strict=True)):
            ours = float(brain.blackboard[f"r{index}"])
            if not (
                math.isnan(ours) if theirs == "NaN" else math.isclose(ours, float(theirs), rel_tol=1e-14)
            ):
                wrong.append((source, a, b, ours, theirs))
    assert wrong == []
