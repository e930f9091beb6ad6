cunning_scenario: 1
asset: ../assets/raider.yaml
given: {health: 100, trails: [{name: bridge}]}
durations: {spend: 0, hold: 0}
stories:
  a raider who strikes back goes on with the theft:
    - send: Raid
    - finish: move_to
    - expect: Steal
    - set: {seen_target: {name: guard, position: [1, 0]}}
    - expect: {in: Strike, events: [start strike]}
    - finish: perform
    - expect: Steal
    - finish: move_to
    - expect: {in: Escape, within: 0.2}
    - finish: move_to
    - expect: Camp

  a beaten raider drops the loot, and sits out the next raid:
    - send: Raid
    - expect: Sneak
    - set: {health: 0}
    - expect: {in: Flee, events: [start put_down]}
    - finish: move_to
    - expect: Camp
    - send: Raid
    - expect: {in: Camp, for: 1}
