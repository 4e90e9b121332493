"""Watching a PyTorch network from inside its own training loop. Only `watch` imports without PyTorch."""
