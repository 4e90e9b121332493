"""The Bokeh charts that show drawings."""
