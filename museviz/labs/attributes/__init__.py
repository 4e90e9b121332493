"""The attribute lab."""
