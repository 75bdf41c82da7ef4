"""What it takes to give a row its group: variables, their preparation, an assigner, and the groups' names."""
