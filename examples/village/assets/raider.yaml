cunning: 1
name: Raider
include: shared.yaml

inputs:
  health: {type: float, min: 0, max: 100}
  seen_target: object
  store: object
  trails: list

blackboard:
  trail: null
  ready_at: 0.0

root:
  machine:
    states:
      Camp:
        enter: [stash]
        do: {perform: shelter}
        transitions: [{to: Raid, on: Raid, when: health > 50}]

      Raid:
        enter: [{set: {trail: "=trails[floor(random(0, len(trails)))]"}}]
        transitions: [{to: Flee, when: health <= 0}]
        any:
          - to: Strike
            when: seen_target is not none and distance_to(seen_target) < 1.5 and now > ready_at
        states:
          Sneak:
            do:
              use: {GoTo: {place: =trail, radius: 2}}
            transitions: [{to: Steal, done: true}]
          Steal:
            do:
              - use: {GoTo: {place: =store, radius: 1.5}}
              - spend: tool
              - hold: tool
            transitions: [{to: Escape, done: true}]
          Escape:
            do: {use: GoHome}
            transitions: [{to: Camp, done: true}]
          Strike:
            enter:
              - strike: {foe: =seen_target, damage: 12}
              - set: {ready_at: =now + 1.2}
            do: {perform: {doing: fight, seconds: 0.4, toward: =seen_target}}
            transitions: [{to: $previous, done: true}]

      Flee:
        enter: [put_down]
        do: {use: GoHome}
        transitions: [{to: Camp, done: true}]
