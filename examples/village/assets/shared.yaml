inputs:
  home: object

define:
  # Every place can be reached, so a walker who gets stuck in a crowd tries again.
  GoTo:
    parameters: {place: null, radius: 1}
    retry:
      do: {move_to: {target: =place, radius: =radius}}

  GoHome:
    use: {GoTo: {place: =home, radius: 0.7}}

  Near:
    name: near
    value: distance_to(target)
    curve: {value_keys: [[0, 1], [50, 0.4]]}
