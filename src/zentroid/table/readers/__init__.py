"""A reader for each kind of file other than delimited text."""
