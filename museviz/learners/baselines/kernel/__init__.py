"""The baselines' compiled loops."""
