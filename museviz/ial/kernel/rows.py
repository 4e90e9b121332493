"""Loops over rows. Arrays are float32 with one line a feature or class, so every inner loop vectorises."""

import numpy as np

from museviz._compiled import inlined

f32 = np.float32
ZERO, ONE = f32(0), f32(1)


@inlined
def sigmoid(z: np.float32) -> np.float32:
    """The logistic function to about 2e-7. A call to the library's exp would not vectorise."""
    power = min(max(z * f32(-1.442695041), f32(-40)), f32(40))
    whole = np.floor(power + f32(0.5))
    part = power - whole
    # 2**part by Taylor's series, and 2**whole by writing a float's exponent bits.
    series = f32(9.618129e-3) + part * (f32(1.333356e-3) + part * f32(1.540353e-4))
    series = ONE + part * (
        f32(0.6931472) + part * (f32(0.2402265) + part * (f32(5.550411e-2) + part * series))
    )
    scale = np.int32((whole + f32(127)) * f32(1 << 23)).view(np.float32)
    return ONE / (ONE + series * scale)


@inlined
def add_weighted(inputs: np.ndarray, weights: np.ndarray, total: np.ndarray) -> None:
    """total += weights @ inputs, four inputs at a time to save trips to memory."""
    fours = len(inputs) // 4 * 4
    for i in range(0, fours, 4):
        a, b, c, d = inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]
        wa, wb, wc, wd = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        for row in range(len(total)):
            total[row] += wa * a[row] + wb * b[row] + wc * c[row] + wd * d[row]
    for i in range(fours, len(inputs)):
        a, wa = inputs[i], weights[i]
        for row in range(len(total)):
            total[row] += wa * a[row]


@inlined
def correlate(inputs: np.ndarray, deltas: np.ndarray, gradient: np.ndarray) -> None:
    """gradient = inputs @ deltas."""
    fours = len(inputs) // 4 * 4
    for i in range(0, fours, 4):
        a, b, c, d = inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]
        ga = gb = gc = gd = ZERO
        for row in range(len(deltas)):
            delta = deltas[row]
            ga += a[row] * delta
            gb += b[row] * delta
            gc += c[row] * delta
            gd += d[row] * delta
        gradient[i], gradient[i + 1], gradient[i + 2], gradient[i + 3] = ga, gb, gc, gd
    for i in range(fours, len(inputs)):
        a, ga = inputs[i], ZERO
        for row in range(len(deltas)):
            ga += a[row] * deltas[row]
        gradient[i] = ga


@inlined
def links_error(
    rows: tuple, weights: np.ndarray, scratch: np.ndarray, gradient: np.ndarray, learning: bool
) -> float:
    """The summed squared error with direct links added; if `learning`, also half its gradient."""
    inputs, logits, targets = rows
    classes, count = logits.shape
    width = len(inputs)
    line = scratch[0, :count]
    error = 0.0
    for k in range(classes):
        frozen, wanted, bias = logits[k], targets[k], weights[classes * width + k]
        for row in range(count):
            line[row] = frozen[row] + bias
        add_weighted(inputs, weights[k * width :], line)
        squares = delta_sum = ZERO
        for row in range(count):
            output = sigmoid(line[row])
            miss = output - wanted[row]
            squares += miss * miss
            line[row] = delta = miss * output * (ONE - output)
            delta_sum += delta
        error += float(squares)
        if learning:
            correlate(inputs, line, gradient[k * width :])
            gradient[classes * width + k] = delta_sum
    return error


@inlined
def unit_error(
    rows: tuple, weights: np.ndarray, scratch: np.ndarray, gradient: np.ndarray, learning: bool
) -> float:
    """The summed squared error with a hidden unit added; if `learning`, also half its gradient."""
    inputs, logits, targets = rows
    classes, count = logits.shape
    width = len(inputs)
    hidden, blame = scratch[0, :count], scratch[1, :count]
    unit_bias = weights[width]
    for row in range(count):
        hidden[row], blame[row] = unit_bias, ZERO
    add_weighted(inputs, weights, hidden)
    for row in range(count):
        hidden[row] = sigmoid(hidden[row])
    error = 0.0
    for k in range(classes):
        frozen, wanted = logits[k], targets[k]
        weight, bias = weights[width + 1 + k], weights[width + 1 + classes + k]
        squares = weight_sum = delta_sum = ZERO
        for row in range(count):
            activity = hidden[row]
            output = sigmoid(frozen[row] + bias + weight * activity)
            miss = output - wanted[row]
            squares += miss * miss
            delta = miss * output * (ONE - output)
            weight_sum += delta * activity
            delta_sum += delta
            blame[row] += delta * weight
        error += float(squares)
        if learning:
            gradient[width + 1 + k], gradient[width + 1 + classes + k] = weight_sum, delta_sum
    if learning:
        delta_sum = ZERO
        for row in range(count):
            blame[row] = delta = blame[row] * hidden[row] * (ONE - hidden[row])
            delta_sum += delta
        gradient[width] = delta_sum
        correlate(inputs, blame, gradient)
    return error
