"""What gets clustered: which columns, on what scale, and which rows."""
