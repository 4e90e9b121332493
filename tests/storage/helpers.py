"""Comparing saved things in full, and editing the inside of a saved file."""

import dataclasses
import io

import numpy as np

import museviz as mv
from museviz import storage
from museviz.storage import archive


def again(thing, **options):
    return storage.loads(storage.dumps(thing, **options))


def assert_same(one, other):
    """Field by field, so that a field which saving forgets is noticed."""
    assert type(one) is type(other)
    if dataclasses.is_dataclass(one):
        for field in dataclasses.fields(one):
            assert_same(getattr(one, field.name), getattr(other, field.name))
    elif isinstance(one, dict):
        assert_same(sorted(one.items()), sorted(other.items()))
    elif isinstance(one, tuple | list):
        for pair in zip(one, other, strict=True):
            assert_same(*pair)
    elif isinstance(one, np.ndarray) and one.dtype.names:
        assert one.dtype == other.dtype
        for name in one.dtype.names:
            assert_same(one[name], other[name])
    else:
        np.testing.assert_array_equal(one, other, strict=True)


def assert_same_run(one, other):
    assert (one.name, one.drifts, one.rows, repr(one)) == (other.name, other.drifts, other.rows, repr(other))
    assert_same(one.record, other.record)
    assert all(getattr(one, name).equals(getattr(other, name)) for name in ("events", "windows", "lives"))


def tree_of(thing):
    return archive.read(io.BytesIO(storage.dumps(thing)))


def load_tree(tree):
    file = io.BytesIO()
    archive.write(file, tree)
    return storage.loads(file.getvalue())


def small_run(make=mv.MuseRNN):
    """600 rows with text labels, a drift, a second layer and a what-if."""
    X = np.random.default_rng(0).normal(size=(600, 2)).round(2)
    y = np.where((X[:, 0] > 0) ^ (np.arange(600) >= 400), "sun", "rain")
    data = mv.Dataset(X, y, feature_names=["pressure", "wind"], drifts=[400], name="weather")
    run = mv.prequential(make(window=100, max_units=8, max_layers=3, learning_rate=0.1), data, chunk_size=4)
    return run.fork(250, force="layer", epsilon=0.2)
