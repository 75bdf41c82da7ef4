"""The bundled example table."""

from pathlib import Path

PENGUINS = Path(__file__).with_name("data") / "penguins.csv"
MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
