cunning_scenario: 1
asset: ../assets/villager.yaml
define:
  - &content {food: 0, fun: 0, company: 0, sleep: 0}
  - &hungry {food: 0.9, fun: 0, company: 0, sleep: 0}
  - &table {name: table, position: [5, 0], offers: food, gain: 1, uses: bread, seats: 1, seconds: 6, spots: [[4, 0]]}
  - &well {name: well, position: [1, 0], offers: fun, gain: 0.3, uses: "", seats: 1, seconds: 4, spots: [[2, 0]]}
  - &oven {name: oven, position: [9, 0], uses: wheat, makes: bread, batch: 8, seats: 1, seconds: 5, spots: [[8, 0]]}
  - &field {name: field, position: [9, 0], uses: "", makes: wheat, seats: 1, seconds: 8, spots: [[8, 0]]}
  - &log {name: log, position: [3, 0]}
given: {hour: 10, needs: *content, amenities: [*well, *table], in_stock: true, supply: 0}
durations: {spend: 0, hold: 0, pick_up: 0, satisfy: 0}
stories:
  a hungry villager passes the well for the table:
    - expect: {in: Stroll, within: 0.1}
    - set: {needs: *hungry}
    - expect: {in: Use, target: table, within: 1}

  a table with no bread draws nobody:
    - set: {needs: *hungry, in_stock(bread): false}
    - expect: {not_in: Use, for: 2}

  a farmer works by day and sleeps by night:
    - set: {workplaces: [*field]}
    - expect: {in: Gather, within: 1}
    - set: {hour: 23}
    - expect: {in: Sleep, within: 1}

  a baker who breaks for a meal goes on baking, and takes no second sack:
    - set: {workplaces: [*oven]}
    - expect: {in: Craft, within: 1}
    - finish: Craft/move_to
    - expect: {events: [start spend, start hold, start move_to], within: 0.2}
    - set: {job: *oven, needs: *hungry}
    - expect: {in: Use, within: 1}
    - set: {needs: *content}
    - finish: Use/move_to
    - finish: Use/perform
    - expect: {in: Craft, events: [stop satisfy], within: 1}
    - finish: Craft/move_to
    - expect: {running: Craft/perform, no_events: start spend}

  a porter keeps hauling a log that is no longer lying about:
    - set: {trade: porter, loose: [*log]}
    - expect: {in: Haul, within: 1}
    - finish: Haul/move_to
    - expect: {events: [stop pick_up], within: 0.2}
    - set: {job: *log, loose: []}
    - expect: {in: Haul, target: log, for: 2}

  a raider breaks up a meal:
    - set: {needs: *hungry}
    - expect: {in: Use, within: 1}
    - set: {awareness: 1}
    - expect: Flee
    - set: {awareness: 0}
    - finish: perform
    - finish: move_to
    - finish: perform
    - expect: {in: Use, within: 1}
