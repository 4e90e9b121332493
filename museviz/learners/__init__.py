"""Every kind of model behind one call, `prequential`, and the baselines."""
