cunning: 1
name: Guard
include: shared.yaml

inputs:
  health: {type: float, min: 0, max: 100}
  contacts: list
  posts: list

blackboard:
  foe: null
  side: 0
  spot: null

root:
  utility:
    every: {ticks: 15}
    margin: 0.1
    combine: product
    behaviors:
      Recover:
        when: health < 25
        weight: 2
        uninterruptible: true
        do:
          - use: GoHome
          - perform: {doing: shelter, seconds: 12}

      # Up to three guards take on one raider. The first charges, and the others come from left and right.
      Fight:
        for_each: contacts
        when: target.age < 1.5 and target.thing.health > 0 and is_free(target)
        considerations:
          - name: near
            value: distance_to(target)
            curve: {value_keys: [[0, 1], [10, 0.6], [50, 0.45]]}
        do:
          claim:
            token: =target
            capacity: 3
            do:
              machine:
                states:
                  Approach:
                    enter: [{set: {foe: =target, side: "=[0, 1, -1][seat(target)]"}}]
                    do: {move_to: {target: =foe, radius: 6}}
                    transitions:
                      - {to: Flank, done: true, when: side != 0 and distance_to(foe) > 2.5}
                      - {to: Charge, done: true}
                  Flank:
                    do:
                      - find_position:
                          shape: ring
                          around: =foe
                          radius: 2.5
                          count: 10
                          into: spot
                          considerations:
                            - {name: my side, value: "sideways(target, foe) * side", min: -2.5, max: 2.5}
                            - {name: in view, value: "line_of_sight(target, foe)", role: filter}
                      - move_to: {target: =spot, radius: 0.5}
                    transitions:
                      - {to: Charge, done: true}
                      - {to: Charge, after: 2}
                  Charge:
                    do:
                      - move_to: {target: =foe, radius: 1}
                      - strike: {foe: =foe.thing, damage: 14}
                      - perform: {doing: fight, seconds: 0.6, toward: =foe}
                    transitions: [{to: Charge, done: true}]

      Search:
        for_each: contacts
        when: target.age >= 1.5 and target.thing.health > 0
        weight: 0.3
        considerations: [{use: Near}]
        do:
          - move_to: {target: =target, radius: 2}
          - repeat:
              - perform: {doing: search, seconds: 0.8}
              - find_position: {around: =target, radius: 5, count: 4, into: spot}
              - move_to: {target: =spot, radius: 0.5}

      Patrol:
        for_each: posts
        when: is_free(target)
        weight: 0.1
        cooldown: 8
        considerations: [{use: Near}]
        do:
          claim:
            token: =target
            do:
              - use: {GoTo: {place: =target}}
              - wait: =random(3, 8)
