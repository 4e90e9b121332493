"""The compiled step: the loops of `equations` over preallocated arrays. Python enters at `step.advance`."""
