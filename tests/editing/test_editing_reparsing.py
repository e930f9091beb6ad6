"""A splice that is read back from the lines around it gives what reading the whole text would."""

import dataclasses
import random

from cunning.editing import spans
from cunning.editing.lines import spliced
from cunning.editing.reparsing import reparsed

TEXT = """\
# A guard
cunning: 1
root:
  machine:
    states:
      Idle: # resting
        do:
        - wait: 1
          name: nap
        - log: |
            two
            lines

        transitions: [{to: Run, when: a > 1},
          {to: Hide}]
      # On the move
      Run:
        enter:
          - - one
            - "two"
          -
            set: {a: 1}
      Hide:
rules:
  - name: wrapped
      over lines
"""


def test_random_splices_give_the_spans_of_the_whole_text():
    rng, root, count = random.Random(0), spans.parse(TEXT, "").root, 0
    lines = TEXT.splitlines(keepends=True)
    tops = [len("".join(lines[:number])) for number in range(len(lines) + 1)]
    for _ in range(300):
        start = rng.choice(tops) if rng.random() < 0.7 else rng.randrange(len(TEXT))
        end = rng.choice([start, *[top for top in tops if top > start][:3]])
        splices = [(start, end, rng.choice(["", "x", "x\n", *lines]))]
        text = spliced(TEXT, splices)
        if found := reparsed(root, TEXT, text, splices):
            whole = spans.parse_anew(text, "").root
            assert dataclasses.asdict(found) == dataclasses.asdict(whole), text
            count += 1
    assert count > 40


def test_many_states_are_folded_in_one_edit(edit):
    states = "".join(f"      S{n}:\n        transitions: [{{to: S{(n + 1) % 60}}}]\n" for n in range(60))
    text = f"root:\n  machine:\n    states:\n{states}"
    edited = edit(
        text, "fold", at=[["root", "machine", "states", f"S{n}"] for n in range(20, 35)], name="Many"
    )
    assert "      Many:\n        states:\n          S20:\n" in edited.text
