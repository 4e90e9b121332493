"""The constants of a training phase, from the paper's Appendix A. The compiled code has them built in."""

# RPROP: η⁺, η⁻, Δ₀, Δmax and Δmin.
STEP_GROWTH = 1.2
STEP_SHRINKAGE = 0.5
FIRST_STEP = 0.1
LARGEST_STEP = 50.0
SMALLEST_STEP = 1e-6

STRIP = 5  # Epochs between two looks at the validation rows.
MIN_EPOCHS = 25
MAX_GENERALISATION_LOSS = 5.0
MIN_PROGRESS = 0.1
NO_ERROR = 1e-6  # A training error under this leaves nothing to learn.
TINY = 1e-30  # Stands in for an error of 0 in a denominator.

# Why a phase stopped.
FITTED, OVERFITTING, NO_PROGRESS, EPOCH_LIMIT = range(4)
