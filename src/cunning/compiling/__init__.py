"""`cunning compile`: writes archetypes as C, C#, JavaScript or GDScript, and plays the result."""
