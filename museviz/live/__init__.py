"""Rows that arrive one at a time: their encoder, the LiveRun, and the tape that records them."""
