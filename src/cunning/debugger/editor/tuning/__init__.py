"""The editor's tools for tuning: curves, sweeps, the sandbox and what-if."""
