cunning: 1
name: Villager
include: shared.yaml

inputs:
  hour: {type: float, min: 0, max: 24}
  needs: object
  trade: str
  job: object
  store: object
  amenities: list
  workplaces: list
  loose: list
  seen_target: object
  awareness: {type: float, min: 0, max: 1}

blackboard:
  partner: null
  spot: null

define:
  WorkHours:
    name: work hours
    value: hour
    curve: {value_keys: [[6, 0], [7, 1], [12, 1], [12.5, 0.6], [13.5, 1], [17, 1], [19, 0]]}
  Scarce:
    name: scarce
    value: supply(target.makes)
    curve: {value_keys: [[20, 1], [70, 0.5], [80, 0]]}
  TakeSeat:
    use: {GoTo: {place: "=target.spots[seat(target)]", radius: 0.15}}
  GoToStore:
    use: {GoTo: {place: =store, radius: 1.6}}
  Talk:
    sequence:
      - move_to: {target: =partner, radius: 1}
      - perform: {doing: talk, seconds: 4, toward: =partner}

  DailyLife:
    utility:
      every: {ticks: 40}
      margin: 0.1
      combine: product
      behaviors:
        Sleep:
          considerations:
            - name: night
              value: hour
              curve: {value_keys: [[5, 1], [7, 0], [20, 0], [23, 1]]}
            - name: tired
              value: needs.sleep
              curve: {value_keys: [[0, 0.7], [1, 1]]}
          weight: 1.5
          do:
            - use: GoHome
            - repeat:
                - perform: {doing: sleep, seconds: 10}
                - satisfy: {need: sleep, amount: 0.15}

        # One behavior serves every object: each says what it offers, for how long, and to how many.
        Use:
          for_each: amenities
          when: needs[target.offers] > 0.3 and is_free(target) and in_stock(target.uses)
          uninterruptible: true
          considerations:
            - name: relief
              value: min(needs[target.offers], target.gain)
            - use: Near
          do:
            claim:
              token: =target
              capacity: =target.seats
              do:
                - use: TakeSeat
                - spend: =target.uses
                - perform: {doing: =target.offers, seconds: =target.seconds, toward: =target}
                - satisfy: {need: =target.offers, amount: =target.gain}

        Answer:
          for_each: invitations("Chat")
          when: needs.company > 0.15
          weight: 0.8
          uninterruptible: true
          do:
            - accept: {name: Chat, sender: =target, into: partner, do: {use: Talk}}
            - satisfy: {need: company, amount: 0.6}

        Ask:
          for_each: nearby(3) if needs.company > 0.4 else []
          when: target.role == "villager" and target.doing == ""
          cooldown: 15
          uninterruptible: true
          weight: 0.75
          considerations:
            - {name: lonely, value: needs.company}
          do:
            - invite: {name: Chat, to: =target, timeout: 0.3, into: partner, do: {use: Talk}}
            - satisfy: {need: company, amount: 0.6}

        Gather:
          for_each: workplaces
          when: target.uses == "" and job is none and is_free(target)
          weight: 0.55
          considerations: [{use: WorkHours}, {use: Near}, {use: Scarce}]
          do:
            claim:
              token: =target
              capacity: =target.seats
              do:
                - use: TakeSeat
                - perform: {doing: work, seconds: =target.seconds, toward: =target}
                - hold: =target.makes
                - put_down

        # A meal, a chat or a raid may cut these two jobs off. They go on from the step that they had reached.
        Craft:
          for_each: workplaces
          when: >-
            target.uses != "" and is_free(target)
            and (job == target or job is none and in_stock(target.uses))
          weight: 0.55
          considerations: [{use: WorkHours}, {use: Scarce}]
          do:
            claim:
              token: =target
              capacity: =target.seats
              do:
                sequence:
                  resume: true
                  do:
                    - - use: GoToStore
                      - spend: =target.uses
                      - hold: {goods: =target.uses, job: =target}
                    - - use: TakeSeat
                      - perform: {doing: work, seconds: =target.seconds, toward: =target}
                      - hold: {goods: =target.makes, job: =target}
                    - - use: GoToStore
                      - deliver: =target.batch

        Haul:
          for_each: loose
          keep_target: true
          when: is_free(target) and (job == target or job is none and target in loose)
          weight: =0.7 if job == target else 0.5 if trade == "porter" else 0.2
          considerations: [{use: WorkHours}, {use: Near}]
          do:
            claim:
              token: =target
              do:
                sequence:
                  resume: true
                  do:
                    - [{use: {GoTo: {place: =target}}}, {pick_up: =target}]
                    - [{use: GoToStore}, deliver]

        Stroll:
          weight: 0.02
          do:
            - find_position:
                radius: 7
                count: 3
                into: spot
                considerations:
                  - name: near the square
                    value: distance_between(target, store)
                    curve: {value_keys: [[8, 1], [60, 0.1]]}
            - move_to: {target: =spot, radius: 0.5}
            - wait: =random(1, 4)

root:
  machine:
    states:
      Live:
        do: {use: DailyLife}
        transitions: [{to: Flee, when: awareness > 0, force: true}]
      Flee:
        do:
          - if: {when: seen_target is not none, then: [{point_out: =seen_target}]}
          - perform: {doing: shout, seconds: 0.4}
          - use: GoHome
          - perform: {doing: shelter, seconds: 4}
        transitions: [{to: Live, done: true}]
