cunning_scenario: 1
cast: {ann: ../assets/guard.yaml, bob: ../assets/guard.yaml, cy: ../assets/guard.yaml, dan: ../assets/guard.yaml}
define:
  - &seen {name: raider, position: [5, 0], age: 0, thing: {health: 100}}
  - &lost {name: raider, position: [5, 0], age: 2, thing: {health: 100}}
given:
  all: {health: 100, posts: [{name: gate, position: [9, 9]}]}
stories:
  one guard charges, two flank, and the fourth keeps the gate:
    given: {all: {contacts: [*seen]}}
    steps:
      - expect: {holders: {raider: [ann, bob, cy]}, dan: Patrol, within: 0.1}
      - finish: {ann: move_to, bob: move_to, cy: move_to}
      - expect:
          ann: Charge
          bob: {in: Flank, blackboard: {side: 1}}
          cy: {in: Flank, blackboard: {side: -1}}
      - finish: {cy: find_position}
      - finish: {cy: move_to}
      - expect: {cy: Charge, bob: Flank}
      - expect: {bob: Charge, within: 2.1}
      - finish: {ann: move_to}
      - finish: {ann: strike}
      - finish: {ann: perform}
      - expect: {ann: {in: Charge, running: move_to}}

  guards search for a raider who has slipped out of sight:
    - set: {all: {contacts: [*lost]}}
    - expect: {all: Search, within: 0.5}

  a wounded guard leaves its place to another:
    given: {all: {contacts: [*seen]}}
    steps:
      - expect: {ann: Fight, within: 0.1}
      - set: {ann: {health: 10}}
      - expect: {ann: Recover, dan: Fight, within: 1}
