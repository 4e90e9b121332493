"""museviz's models as River and scikit-learn estimators: see `adapters.river` and `adapters.sklearn`."""
