"""What each group is, in the table's own terms."""
