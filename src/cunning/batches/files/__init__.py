"""Which modules and data files a batch's results depend on.

`hooks` write what a match's process opens to a `journal`, `watcher` sums that up for each match, and
`history` holds the matches of a batch against each other.
"""
