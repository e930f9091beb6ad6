"""Which modules and data files a batch's results depend on.

`hooks` write what a match's process opens to a `journal`, `tracker` sums that up for each match, and
`history` compares the matches of a batch with each other.
"""
