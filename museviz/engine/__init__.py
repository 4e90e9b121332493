"""The method's compiled twin: MuseRNN, its kernel, its state and its sentences."""
