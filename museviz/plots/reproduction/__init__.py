"""The report on both papers' experiments: its figures, its tables and its page."""
