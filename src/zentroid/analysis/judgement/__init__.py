"""The calls made unaided: are there groups, how many, of what shape, and how firm."""
