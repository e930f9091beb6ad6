"""What every node builds on: plans, runs, a brain's state, and the order of a tick."""
