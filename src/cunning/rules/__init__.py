"""The rules of a brain, as pure functions over plain data. Whatever runs or judges a brain asks these.

| In the manual | Module |
|---|---|
| State machines: which transition fires, rates, conflicts between regions | `transitions` |
| What firing does, and `initial` | `steps` |
| History and `$previous` | `history` |
| When a timer is due | `timers` |
| Done, and raised `done.state` events | `done` |
| Locks | `locks` |
| Utility: choosing, cooldowns and `no_repeat` | `picking` |
| Targets that keep failing | `back_off` |
"""
