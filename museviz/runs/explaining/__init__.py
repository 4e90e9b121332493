"""Looking into a run: why it changed, what decided an answer, and the planes that picture it."""
