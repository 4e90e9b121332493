"""What every figure is made of: drawings, the charts that show them, and the palette."""
