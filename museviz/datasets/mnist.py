"""Two drifting streams made from MNIST's digits."""

from __future__ import annotations

import gzip
from collections.abc import Callable, Sequence

import numpy as np

from museviz._progress import Progress
from museviz.datasets import downloads
from museviz.datasets.dataset import Dataset
from museviz.datasets.published import pixel_names

IMAGES, ROTATED_ROWS, SIDE = 70_000, 65_000, 28
PIXELS = SIDE * SIDE
_MIRRORS = (
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
    f"{downloads.GITHUB}fgnt/mnist/ae608a02b796c9ee908c082585a5f006fe05258e/",
)
FILES = [
    downloads.RawFile(name, tuple(mirror + name for mirror in _MIRRORS), digest, "md5")
    for name, digest in {
        "train-images-idx3-ubyte.gz": "f68b3c2dcbeaaa9fbdd348bbdeb94873",
        "t10k-images-idx3-ubyte.gz": "9fb629c4189551a2d022fa330f9573f3",
        "train-labels-idx1-ubyte.gz": "d53e105ee54ea40749a09fcbcd1e9432",
        "t10k-labels-idx1-ubyte.gz": "ec29112dd5afa0611ce80d1b7f02629c",
    }.items()
]

_Change = Callable[[np.ndarray], np.ndarray]


def ready() -> bool:
    return bool(downloads.find("mnist.npz")) or all(downloads.find(file.name) for file in FILES)


def rotated(rows: int, progress: Progress | None) -> Dataset:
    """Five equal blocks, each turned by its own angle from [0°, 180°]."""
    angles = _angles()
    data = _stream([_rotation(angle) for angle in angles], ROTATED_ROWS, rows, progress)
    data.notes.append(f"The blocks are turned by {', '.join(f'{angle:.0f}°' for angle in angles)}.")
    return data


def permuted(rows: int, progress: Progress | None) -> Dataset:
    """Four equal blocks with their pixels shuffled; the last shuffle is the first again."""
    orders = _orders()
    a, b, c = map(_shuffle, orders)
    data = _stream([a, b, c, a], IMAGES, rows, progress)
    data._shuffles = orders
    return data


def unseen_rotated(block: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to 5,000 of the images that `rotated` leaves over, turned as its `block` is, and their labels."""
    return _changed(_rotation(_angles()[block]), slice(ROTATED_ROWS, ROTATED_ROWS + rows))


def unseen_permuted(block: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Images that `permuted` shows only under another shuffle, shuffled as its `block` is."""
    first = IMAGES // 4 * (2 if block == 1 else 1)
    return _changed(_shuffle(_orders()[block % 3]), slice(first, first + min(rows, IMAGES // 4)))


def _angles() -> np.ndarray:
    return np.random.default_rng(0).uniform(0, 180, 5)


def _orders() -> np.ndarray:
    rng = np.random.default_rng(0)
    return np.array([rng.permutation(PIXELS) for _ in range(3)])


def _changed(change: _Change, rows: slice) -> tuple[np.ndarray, np.ndarray]:
    images, labels = _digits(None)
    return (change(images[rows]) / 255).astype(np.float32), labels[rows].astype(np.int64)


def _shuffle(order: np.ndarray) -> _Change:
    return lambda images: images.take(order, axis=1)


def _rotation(angle: float) -> _Change:
    from scipy import ndimage, sparse

    # Turning is linear, so turning each single pixel once gives a matrix that turns any image.
    singles = np.eye(PIXELS, dtype=np.float32).reshape(PIXELS, SIDE, SIDE)
    turned = ndimage.rotate(singles, angle, axes=(1, 2), reshape=False, order=1)
    matrix = sparse.csr_array(turned.reshape(PIXELS, PIXELS).T)
    return lambda images: (matrix @ images.T).T


def _stream(changes: Sequence[_Change], total: int, rows: int, progress: Progress | None) -> Dataset:
    images, labels = _digits(progress)
    block, X = total // len(changes), np.empty((rows, PIXELS), dtype=np.float32)
    for first in range(0, rows, block):
        for start in range(first, end := min(first + block, rows), 250):
            batch = slice(start, min(start + 250, end))
            np.divide(changes[first // block](images[batch]), np.float32(255), out=X[batch])
    X.flags.writeable = False  # So that it is not copied.
    return Dataset(
        X,
        labels[:rows].astype(np.int64),
        feature_names=pixel_names(SIDE),
        classes=range(10),
        drifts=range(block, rows, block),
        image_shape=(SIDE, SIDE),
    )


def _digits(progress: Progress | None) -> tuple[np.ndarray, np.ndarray]:
    if path := downloads.find("mnist.npz"):
        with downloads.reading(path), path.open("rb") as file, np.load(file) as arrays:
            if "x_train" in arrays:  # Keras publishes a file of the same name.
                images, labels = (np.concatenate([arrays[f"{a}_train"], arrays[f"{a}_test"]]) for a in "xy")
            else:
                images, labels = arrays["images"], arrays["labels"]
            return images.reshape(IMAGES, PIXELS), labels.reshape(IMAGES)
    idx = [np.frombuffer(gzip.decompress(content), np.uint8) for content in downloads.fetch(FILES, progress)]
    images = np.concatenate([part[16:] for part in idx[:2]]).reshape(IMAGES, PIXELS)
    labels = np.concatenate([part[8:] for part in idx[2:]])
    downloads.store("mnist.npz", lambda file: np.savez_compressed(file, images=images, labels=labels))
    return images, labels
