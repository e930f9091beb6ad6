cunning: 1
name: NestedTree

inputs:
  health: float
  ammo: int
  distance: float
  sees_player: bool
  heard_noise: bool
  hunger: float

root:
  reactive_selector:
    - reactive_sequence: [{condition: health < 12}, {work: {amount: 1}}] # flee
    - reactive_sequence: # fight
        - condition: sees_player
        - reactive_selector:
            - reactive_sequence: [{condition: distance < 4}, {work: {amount: 2}}] # punch
            - reactive_sequence:
                - condition: distance < 17
                - reactive_selector:
                    - reactive_sequence: [{condition: ammo == 0}, {work: {amount: 3}}] # reload
                    - work: {amount: 4} # shoot
            - work: {amount: 5} # chase
    - reactive_sequence: # at peace
        - condition: health > 0
        - reactive_selector:
            - reactive_sequence: [{condition: heard_noise}, {work: {amount: 6}}] # investigate
            - reactive_sequence: [{condition: hunger > 0.5}, {work: {amount: 7}}] # eat
            - work: {amount: 8} # patrol
