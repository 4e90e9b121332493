"""The phases that the compiled step can be asked for. Naming them does not import Numba."""

# REHEARSE trains on rows of the past: the scaler and the clock stay as they are.
# HOLD leaves the last chunk scored but not trained on, so that Python can check for drift first.
# An alarm of the quick test does the same to the chunk that raised it, and the step ends there.
BEGIN, PREDICT, SCORE, TRAIN, REHEARSE, HOLD = 1, 2, 4, 8, 16, 32
TEST_THEN_TRAIN = PREDICT | SCORE | TRAIN
