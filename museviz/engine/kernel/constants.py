"""The fixed numbers of the tuned model. They live beside the kernel so that a change compiles it anew."""

# Beyond these widths the inputs get no memory, and links keep a variance each but no covariance.
MEMORY_FEATURES = 32
JOINT_FEATURES = 100
JOINT_CLASSES = 32

# Kalman read-out. A prior is the variance that a weight starts with.
PRIOR_INPUT = 1.0
PRIOR_WIDE_INPUTS = 20.0  # shared out among them
PRIOR_FEEDBACK = 0.1
PRIOR_BIAS = 0.7
PRIOR_UNIT = 7.0
HALVING_FEATURES = 30  # halve a unit's prior: the wider the input, the less a random unit is worth
CENTRE = 0.5  # a typical activation; taking it off keeps a new unit's doubt out of the bias
SURE = 0.95  # a row whose label had this probability teaches too little to be worth a step
ERROR_WEIGHT = 0.1  # the share of a row's weight that comes from its squared error

# Surprise: a fast mean of the squared error that runs ahead of a slow one multiplies the forgetting.
FAST_RATE, SLOW_RATE = 0.03, 0.002
SURPRISE_FLOOR, SURPRISE_START, SURPRISE_GAIN = 0.02, 0.7, 1000.0

# Normalised step.
ANNEALING_ROWS = 200.0

# Growing to fit.
BASE_UNITS, UNITS_PER_CLASS, UNITS_PER_FEATURE, UNITS_PER_BEND = 4, 3, 0.7, 70.0
COVERED_FEATURES = 32  # features beyond these call for no more units
SPARE = 1.5  # a layer is pruned once it has this many times the units it needs
FOLLOW, MARGIN = 0.25, 0.5  # the straight border's step, as a share of its shortfall and this margin
STEEPNESS, TILT = 1.2, 0.6  # of a new unit's weights: along its feature, and at random

# When layers are reused, a challenger must lead by more than this many score steps.
LEAD = 1.5

# Sturdy scaler. All are in deviations of the running scale.
PULL = 4.0  # a value counts as if it were no further from the mean than this
NARROW = 1 / 8  # a feature whose recent spread is less than this gets a new scale
NARROW_SPARSE = 1 / 50  # the same for one that mostly keeps one value, whose spread is harder to tell
LEAST_VALUES = 20

# The blend. Its three weights are of the winner's own logits, the last label and the near rows' vote.
BLEND_START, BLEND_PRIORS, BLEND_FLOORS = (1.0, 0.0, 0.0), (0.05, 1.0, 2.0), (0.1, -10.0, 0.0)
BLEND_FORGETTING = 5e-5
NEIGHBOURS = 5
NEAR_FEATURES = 200  # beyond these no rows are kept
MOST_NEAR_ROWS = 2**13
NEAR_WORTH = 1.0  # the near rows are asked while their weight plus its deviation is above this
TOUCHING = 1e-9  # added to a squared distance, which may be 0

# Quick test. Mistakes are counted in tallies of ten labelled rows, and the other numbers count tallies.
TALLY = 10
STRETCHES = (2, 5, 10, 20, 50)  # the latest ones, which are tested
TESTS = len(STRETCHES)  # α is shared among them
LEAST_BEFORE, MOST_BEFORE = 10, 200
BURST = 3  # the stretch over which errors may come in bursts
BURST_SLACK = 0.5  # independent errors can seem this much burstier than they are
TALLIES = 256  # room for the longest stretch and all before it
