"""How far the groups can be trusted: refits on resamples, and the verdict."""
