"""Figures of attribute learning."""
