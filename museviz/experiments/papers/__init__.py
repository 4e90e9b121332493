"""Both papers' experiments: what is run, the tables made from it, and a verdict on each claim."""
