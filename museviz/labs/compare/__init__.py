"""The Compare lab: how much η, ε, the seed and each mechanism matter, and a race against the baselines."""
