"""lichen's benchmark: the suite of models, its export, and the race against other engines."""
