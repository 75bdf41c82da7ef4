"""From a table to one frozen result, in stages that `study.py` runs."""
