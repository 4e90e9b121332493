"""The stream lab: watch MUSE-RNN grow, and ask it why."""
