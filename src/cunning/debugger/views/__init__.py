"""What the page shows of a recording."""
