"""The rows, given back in the format that they came in."""
