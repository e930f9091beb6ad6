"""A small game that uses each part of the core, and prints what happened as JSON."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

from cunning import Brain, Director, Recorder, load, watch
from cunning.recording import why

GUARD = """
cunning: 1
name: Guard
inputs: {distance: {type: float, min: 0, max: 20}}
root:
  machine:
    states:
      Patrol:
        do: {wait: {seconds: 9}}
        transitions: [{to: Fight, when: distance < 5}, {to: Fight, on: Alarm}]
      Fight:
        enter: {broadcast: Alarm}
        transitions: [{to: Patrol, after: "=random(1, 2)"}]
        do:
          utility:
            behaviors:
              Taunt: {considerations: [distance], do: {wait: 0.3}}
              Strike: {weight: 0.5, do: {wait: 0.3}}
"""
DOOR = '<scxml><state id="Shut"><transition event="push" target="Ajar"/></state><state id="Ajar"/></scxml>'


def play(director, frames):
    seen = []
    for _ in range(frames):
        director.tick(0.1)
        seen.append([path for npc in npcs.values() for path in director.brain_of(npc).active])
    return seen


Path("guard.yaml").write_text(GUARD, encoding="utf-8")
Path("door.scxml").write_text(DOOR, encoding="utf-8")
guard, director = load("guard.yaml"), Director(seed=1)
npcs = {name: SimpleNamespace(id=name, distance=far) for name, far in (("Ann", 2.0), ("Bob", 15.0))}
for name, npc in npcs.items():
    director.spawn(guard, npc, name, group="watch")
watch(director, interval=0)

with Recorder(keep=2).attach(director) as recorder:
    play(director, 35)
    recorder.dump("last.db")
    answer = why("last.db", "Ann", recorder.tick)

saved = json.dumps(director.save(encode=lambda npc: npc.id))
played = play(director, 60)
restored = play(Director.restore([guard], json.loads(saved), decode=npcs.get), 60)

door = Brain(load("door.scxml"))
door.send("push")
door.tick(0)
report = {"played": played, "restored": restored, "why": answer.lines, "door": door.active}
print(json.dumps({"platform": sys.platform, **report}))
