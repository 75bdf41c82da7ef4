"""Which method, and how many groups."""
