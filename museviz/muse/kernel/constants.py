"""The fixed numbers of the tuned model. They live beside the kernel so that a change compiles it anew."""

# Links. Beyond these widths, inputs get no memory, and their links keep a variance each but no covariance.
MEMORY_FEATURES = 32
JOINT_FEATURES = 64
JOINT_CLASSES = 32

# Kalman read-out: the variance that a weight starts with.
PRIOR_INPUT = 1.0
PRIOR_WIDE_INPUTS = 8.0  # shared out among them
PRIOR_FEEDBACK = 0.1
PRIOR_BIAS = 1.0
PRIOR_UNIT = 6.0
CENTRE = 0.4  # a typical activation; taking it off keeps a new unit's doubt out of the bias
SURE = 0.98  # a row whose label had this probability teaches too little to be worth a step
ERROR_WEIGHT = 0.1  # the share of a row's weight that comes from its squared error

# Surprise: a fast mean of the squared error that runs ahead of a slow one multiplies the process noise.
FAST_RATE, SLOW_RATE = 0.03, 0.002
SURPRISE_FLOOR, SURPRISE_START, SURPRISE_GAIN = 0.02, 0.7, 10.0

# Normalised step.
ANNEALING_ROWS = 220.0

# Growing to fit.
BASE_UNITS, UNITS_PER_CLASS, UNITS_PER_BEND = 6, 3, 50.0
SPARE = 1.5  # a layer is pruned once it has this many times the units it needs
STEEPNESS, TILT = 1.5, 0.5  # of a new unit: along its feature, and at random
