# A villager of the frame benchmark: fetches, delivers, idles, and runs home at an alarm.
cunning: 1
name: Villager

inputs:
  energy: {type: float, min: 0, max: 1}
  sites: list
  store: object
  home: object

blackboard:
  spot: null

root:
  machine:
    any: [{to: Shelter, on: Alarm, force: true}]
    states:
      Day:
        do:
          utility:
            every: {seconds: 0.5}
            margin: 0.1
            behaviors:
              Work:
                for_each: sites
                when: is_free(target)
                uninterruptible: true
                considerations:
                  - {name: fresh, value: energy}
                  - {name: near, value: distance_to(target), max: 60, curve: {linear: {slope: -1, y_shift: 1}}}
                do:
                  - claim: {token: =target, do: [{move_to: {target: =target, radius: 1}}, {wait: 2}]}
                  - move_to: {target: =store, radius: 1.5}
                  - deliver
              Rest:
                uninterruptible: true
                considerations: [{name: tired, value: 1 - energy, curve: {polynomial: {exponent: 2}}}]
                do: [{move_to: {target: =home, radius: 0.5}}, {wait: 4}, wake]
              Stroll:
                weight: 0.25
                uninterruptible: true
                do: [{find_position: {radius: 6, count: 8, into: spot}}, {move_to: {target: =spot}}, {wait: 2}]
      Shelter:
        do: [{move_to: {target: =home, radius: 0.5}}, {wait: 60}]
