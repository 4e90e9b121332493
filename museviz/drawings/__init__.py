"""Figures as plain numbers, apart from any charting library, and the palette that they share."""
