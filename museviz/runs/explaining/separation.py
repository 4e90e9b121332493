"""Finding two directions along which some labelled rows fall apart by class."""

from __future__ import annotations

import numpy as np

COMPONENTS = 40  # Wider rows are first reduced to this many principal components.
SHRINKAGE = 0.05  # It keeps a direction in which the rows hardly vary from looking telling.
STEPS = 40


def separating_directions(Z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(features, 2) weights for centred rows. It is Fisher's discriminant, refined if it cannot show all."""
    basis = _principal_components(Z)
    Z, codes = Z @ basis, np.unique(labels, return_inverse=True)[1]
    variances, axes = np.linalg.eigh(Z.T @ Z / len(Z))
    whiten = axes / np.sqrt(variances.clip(0) + SHRINKAGE * variances.mean() + 1e-12)
    W = Z @ whiten
    total, shares, centres = W.T @ W / len(W), np.bincount(codes) / len(codes), _centres(W, codes)
    telling = centres.T * shares @ centres + 1e-3 * total
    if len(shares) < 3:
        # Two centres give one direction. The other is where the classes' spreads differ, as for a ring.
        for code, share in enumerate(shares):
            gap = np.atleast_2d(np.cov(W[codes == code].T, bias=True)) - total
            telling += 0.1 * share * gap @ gap
    directions = np.linalg.eigh(telling)[1][:, :-3:-1]
    return basis @ whiten @ (_spread_out(W, codes, directions) if len(shares) > 3 else directions)


def separation(points: np.ndarray, labels: np.ndarray) -> float:
    """The share of some points of a plane that lie nearest to their own class's centre."""
    codes = np.unique(labels, return_inverse=True)[1]
    points = points / np.maximum(points.std(axis=0), 1e-12)
    distances = ((points[:, None] - _centres(points, codes)) ** 2).sum(axis=2)
    return float((distances.argmin(axis=1) == codes).mean())


def _centres(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    members = np.eye(codes.max() + 1)[codes]
    return members.T @ rows / members.sum(axis=0)[:, None]


def _principal_components(Z: np.ndarray) -> np.ndarray:
    if Z.shape[1] <= COMPONENTS:
        return np.eye(Z.shape[1])
    basis = np.random.default_rng(0).normal(size=(Z.shape[1], COMPONENTS)).astype(Z.dtype)
    for _ in range(2):
        basis = np.linalg.qr(Z.T @ (Z @ basis))[0]
    return basis


def _spread_out(W: np.ndarray, codes: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Fisher's plane lets far classes crowd the rest together. A softmax on the plane gives each its room."""
    members = np.eye(codes.max() + 1)[codes]
    out, bias = _centres(W @ directions, codes).T, np.zeros(members.shape[1])
    learned = [directions.copy(), out, bias]
    velocities = [np.zeros_like(one) for one in learned]
    for _ in range(STEPS):
        points = W @ learned[0]
        logits = points @ out + bias
        p = np.exp(logits - logits.max(axis=1, keepdims=True))
        miss = (p / p.sum(axis=1, keepdims=True) - members) / len(W)
        gradients = W.T @ (miss @ out.T), points.T @ miss, miss.sum(axis=0)
        for one, velocity, gradient in zip(learned, velocities, gradients, strict=True):
            velocity[...] = 0.85 * velocity - 0.7 * gradient
            one += velocity
    return learned[0]
