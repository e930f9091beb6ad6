cunning_scenario: 1
cast: {ann: ../assets/villager.yaml, bob: ../assets/villager.yaml}
given:
  all: {hour: 20, needs: {food: 0, company: 0.2, sleep: 0}, in_stock: true}
agent:
  ann: {role: villager, doing: ""}
  bob: {role: villager, doing: "", position: [2, 0]}
stories:
  a lonely villager chats with a neighbor, until one of them flees:
    - set: {ann: {needs: {food: 0, company: 0.9, sleep: 0}}}
    - expect: {ann: {in: Ask, running: move_to}, bob: {in: Answer, running: move_to}, within: 1}
    - set: {bob: {awareness: 1}}
    - expect: {ann: {not_in: Ask}, bob: Flee, within: 1}

  two hungry villagers do not share the last seat:
    - set:
        all:
          needs: {food: 0.9, company: 0, sleep: 0}
          amenities: [{name: table, position: [5, 0], offers: food, gain: 1, uses: bread, seats: 1, spots: [[4, 0]]}]
    - expect: {ann: Use, bob: Stroll, within: 1}
