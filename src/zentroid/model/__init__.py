"""What it takes to give a row its group: preparation, centres and names."""
