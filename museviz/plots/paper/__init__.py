"""Figures on paper and on slides. Matplotlib draws the same Bokeh charts that the screen shows."""
