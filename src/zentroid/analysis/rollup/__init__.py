"""Tables with several rows for each unit: recognising them, and rolling them up to a row per unit."""
