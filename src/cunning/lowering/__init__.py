"""Lowers an archetype to the typed form, which is written out as LLVM IR for a crowd or as source code.

Each kind of node is lowered once. A `Unit` supplies what differs: a crowd's actions are flags that the game
reads after a tick, and those of compiled code are callbacks.
"""
