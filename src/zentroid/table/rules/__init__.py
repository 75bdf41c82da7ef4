"""What a grid of cells means: its header, notes, totals and numbers. Shared by text files and workbooks."""
