"""A small project: two assets that share a file, a variant of a variant, and stories about all of them."""

from cunning.formats.atomic import write_atomically

FILES = {
    "shared/moves.yaml": """\
# note 1
inputs:
  health: {type: float, min: 0, max: 100} # note 2
blackboard:
  hits: 0
define:
  # note 3
  Flinch:
    parameters: {seconds: 0.5}
    sequence:
      - set: {hits: =hits + 1} # note 4
      - wait: =seconds
  Stagger:
    do: {use: Flinch}
    transitions: [{to: Fight, done: true}] # note 5
  Rest:
    states:
      Sit: {do: sit, transitions: [{to: Sleep, after: 1}]} # note 6
      Sleep: {do: sleep}
""",
    "grunt.yaml": """\
cunning: 1
name: Grunt
include: shared/moves.yaml # note 7
inputs: {distance: float}
blackboard:
  reach: {default: 3, min: 1, max: 8} # note 8
root:
  machine:
    any:
      - {name: die, to: Dead, when: health <= 0} # note 9
      - {name: hurt, to: Hurt, on: Hit}
    states:
      # note 10
      Idle:
        do: patrol
        transitions:
          - {name: notice, to: Fight, when: distance < 10} # note 11
          - {name: doze, to: Nap, on: Dusk}
      Nap:
        use: Rest
        transitions: [{to: Idle, on: Dawn}]
      Fight:
        states:
          Chase: # note 12
            do: run
            transitions: [{to: Strike, when: distance < reach}]
          Strike:
            do: {timeout: {seconds: 2, do: swing}}
            transitions: [{to: Chase, done: true}]
        transitions: [{name: tire, to: Idle, when: distance > 20}]
      Hurt: {use: Stagger}
      Dead: {do: fall} # note 13
""",
    "elite.yaml": """\
extends: grunt.yaml
blackboard: {reach: 6} # note 14
root:
  machine:
    any: [{name: rage, to: Enraged, on: Taunt}, {name: lunge, to: Fight/Strike, on: Opening}]
    states:
      # note 15
      Idle:
        transitions:
          - {name: notice, when: distance < 15 and health > 20} # note 16
      Fight:
        states:
          Strike: # note 17
            do: {timeout: {seconds: 1}}
      Enraged:
        do: roar # note 18
        transitions: [{to: Fight, when: hits > 1 and not is_in("Idle")}, {to: Fight/Chase, after: 1}]
""",
    "boss.yaml": """\
extends: elite.yaml
define:
  Flinch: {parameters: {seconds: 0.1}} # note 19
root:
  machine:
    initial: Fight
    states:
      Idle: {transitions: [{name: doze, remove: true}]}
      Nap: {remove: true} # note 20
      Enraged: {do: bellow}
""",
    "archer.yaml": """\
cunning: 1
name: Archer
include: shared/moves.yaml
inputs: {distance: float}
root:
  machine:
    any: [{to: Hurt, on: Hit}]
    states:
      Camp: {use: Rest, transitions: [{to: Fight, when: distance < 25}]} # note 21
      Fight:
        do:
          utility:
            behaviors:
              Shoot: {weight: 0.5, do: shoot}
              Flee: {when: health < 30, do: flee} # note 22
      Hurt:
        use: Stagger
""",
    "stories/grunt.scenario.yaml": """\
cunning_scenario: 1
asset: ../grunt.yaml
given: {health: 100, distance: 30} # note 23
define:
  close: &close {distance: 2}
  engage: &engage
    - set: *close
    - expect: {in: Fight/Strike, running: Strike/swing, within: 0.1} # note 24
stories:
  it fights back:
    - expect: Idle
    - *engage
    - send: Hit
    - expect: {in: Hurt, not_in: [Fight, Idle], blackboard: {hits: 1}}
    - expect: {events: [exit Hurt, {enter: Fight/Chase}], within: 1}
  it strikes again:
    start_in: Fight/Chase
    durations: {Fight/swing: 0.2}
    given: {<<: *close, reach: 4}
    steps:
      - expect:
          events: [enter Strike, stop Fight/Strike/swing, enter Chase]
          no_events: enter Idle
          within: 1
  it naps:
    - send: Dusk
    - expect: {in: Nap/Sleep, within: 1.1}
""",
    "stories/elite.scenario.yaml": """\
cunning_scenario: 1
asset: ../elite.yaml
given: {health: 100, distance: 12}
stories:
  it sees further:
    - expect: {in: Chase, within: 0.1} # note 25
    - set: {distance: 5}
    - expect: Strike
    - send: Taunt
    - expect: {in: Enraged, running: Enraged/roar}
""",
    "stories/band.scenario.yaml": """\
cunning_scenario: 1
cast: {gus: ../grunt.yaml, ava: {asset: ../archer.yaml}, bo: ../boss.yaml}
given: {all: {health: 100, distance: 9}} # note 26
stories:
  they all fight:
    - expect: {all: Fight, within: 0.1}
    - set: {ava: {health: 10}}
    - send: {bo: Hit}
    - expect: {ava: Flee, bo: Hurt, gus: {in: Chase}}
""",
}
ASSETS = ("grunt.yaml", "elite.yaml", "boss.yaml", "archer.yaml")
STATES = ("root", "machine", "states")


def write(folder, files=FILES):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, text.encode())
    return folder.resolve()


def on_disk(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}
