"""What makes a lesson follow its run: the figures that a step names, its equations, and its card."""
