"""Figures of a stream run."""
