"""What drives the compiled step: the state, chunks of rows, the end of a window, and checkpoints."""
