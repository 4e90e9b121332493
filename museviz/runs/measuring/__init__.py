"""Measuring a run: its scores, mistakes, alarms and signals, as numbers and tables."""
