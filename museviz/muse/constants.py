"""The method's fixed numbers. The NumPy form and the compiled step both read them from here."""

# Growth and pruning
CANDIDATES = 10  # random units that are tried for each birth
SMALL_LAYER_ROWS = 30  # after this many rows, a layer with fewer units than classes must grow
TIE = 1e-9  # values that differ by less than this differ only by rounding
BUFFERED_WINDOWS = 2  # the most windows of warned rows that a new layer learns from

# All that follows belongs to the tuned model.

# With more features than this, the inputs get no memory.
MEMORY_FEATURES = 32
# With more features or classes than these, their direct links keep a variance each but no covariance.
JOINT_FEATURES = 100
JOINT_CLASSES = 32

# Kalman read-out. A prior is the variance that a weight starts with.
PRIOR_INPUT = 1.0
PRIOR_WIDE_INPUTS = 20.0  # divided among them
PRIOR_FEEDBACK = 0.1
PRIOR_BIAS = 0.7
PRIOR_UNIT = 7.0
HALVING_FEATURES = 30  # this many halve a unit's prior: the wider the input, the less a random unit is worth
CENTRE = 0.5  # a typical activation; subtracting it keeps a new unit's uncertainty out of the bias
SURE = 0.95  # a row whose label had this probability teaches too little to be worth a step
ERROR_WEIGHT = 0.1  # the share of a row's weight that comes from its squared error

# The filter forgets faster while a fast mean of the squared error is well above a slow one.
FAST_RATE, SLOW_RATE = 0.03, 0.002
SURPRISE_FLOOR, SURPRISE_START, SURPRISE_GAIN = 0.02, 0.7, 1000.0

# Normalised step: it shrinks with the square root of 1 + a unit's age ÷ this.
ANNEALING_ROWS = 200.0

# Growing to fit
BASE_UNITS, UNITS_PER_CLASS, UNITS_PER_FEATURE, UNITS_PER_BEND = 4, 3, 0.7, 70.0
COVERED_FEATURES = 32  # features beyond these call for no more units
NEED_STEPS = 2.0**30  # the need is often a whole number but for rounding, so it is rounded to 1 ÷ this
SPARE = 1.5  # a layer is pruned once it has this many times the units that it needs
FOLLOW, MARGIN = 0.25, 0.5  # the straight border's step is FOLLOW × (its shortfall + MARGIN)
STEEPNESS, TILT = 1.2, 0.6  # a new unit's weight on its own feature, and the share of that on the others

# Reusing layers
LEAD = 1.5  # a challenger must lead by more than this many score steps
LEAST_MARGIN = 0.1  # after a quick alarm, a layer whose error is within this of the earlier error fits

# Sturdy scaler. The first four are in standard deviations of the running scale.
PULL = 4.0  # a value counts as if it were no further from the mean than this
NARROW = 1 / 8  # the scale flattens a feature whose recent spread is less than this
NARROW_SPARSE = 1 / 50  # the same for one that mostly keeps one value, whose spread is harder to tell
COLLAPSED = 1 / 200  # a spread this small is more than a quiet spell, so it is mended at once
LEAST_VALUES = 20
PATIENCE = 3  # checks in a row that must find a feature flattened, unless it has collapsed
# The scales are checked after this many rows, and sooner at the start, when one value can still set them.
SCALE_CHECK_ROWS, EARLY_SCALE_CHECKS = 2000, (40, 200, 1000)
# A check reads a sample of the latest rows. The step is prime, so that it matches no usual cycle.
SCALE_SPAN, SCALE_STEP = 1000, 13

# The blend weighs four opinions: the winner's logits, the last label, the near rows' vote and the backup.
OWN, SAME, NEAR, BACKUP, OPINIONS = range(5)
BLEND_START = (1.0, 0.0, 0.0, 3.0)
BLEND_PRIORS = (0.05, 1.0, 2.0, 0.5)
BLEND_FLOORS = (0.1, -10.0, 0.0, 0.0)
BLEND_FORGETTING = 5e-5
NEIGHBOURS = 5
NEAR_FEATURES = 200  # with more features than this there is no vote and no backup
MOST_NEAR_ROWS = 2**13
NEAR_WORTH = 1.0  # the near rows are asked while their weight plus its standard deviation is above this
TOUCHING = 1e-9  # added to a squared distance, which may be 0
BACKUP_RATE = 0.005
BACKUP_HALVING_FEATURES = 100  # this many halve the backup's rate

# Quick test. Mistakes are counted in tallies of ten labelled rows, and the other lengths count tallies.
TALLY = 10
STRETCHES = (2, 5, 10, 20, 50)  # the latest ones, which are tested
TESTS = len(STRETCHES)  # α is divided among them
LEAST_BEFORE, MOST_BEFORE = 10, 200
BURST = 3  # the stretch over which errors may come in bursts
BURST_SLACK = 0.5  # independent errors can seem this much burstier than they are
TALLIES = 256  # room for the longest stretch and all before it
# The run factor (1 + ρ) / (1 − ρ) fits runs of typical length. This test looks often and at short stretches,
# so it meets the rare long run, and it takes the factor to this power.
RUN_POWER = 3
MOST_CORRELATION = 0.95
