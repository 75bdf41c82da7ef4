"""The chosen groups on the whole table: their model, exact sizes and sums, and their numbers."""
