"""A slow, plain interpreter of assets, written from the docs, that `Brain` is compared with.

`core`, `brain`, `trees`, `machines` and `utility` are the interpreter. They import nothing of cunning, and
never copy its code: a rule that changes is rewritten here from the docs. The tests compare a few hundred
random brains. For thousands, run `python -m oracle mixed --seeds 5000` in `tests/`.
"""
