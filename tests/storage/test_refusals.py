"""Foreign, newer and damaged files are refused; files of other releases are read by name."""

import copy
import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from numpy.lib.recfunctions import repack_fields

import museviz as mv
from museviz import storage
from museviz.storage import archive
from tests.muse.helpers import both_presets
from tests.storage.helpers import assert_same_run, load_tree, small_run, tree_of


@pytest.fixture(scope="module")
def run():
    return small_run()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return file.getvalue()


def members_of(thing):
    with zipfile.ZipFile(io.BytesIO(storage.dumps(thing))) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def refused(content, cause):
    with pytest.raises(mv.InputError, match=cause):
        storage.loads(content)


def test_foreign_files():
    for content in (b"a,b\n1,2\n", pickle.dumps(mv.MuseRNN()), zipped({"X.npy": b"1" * 99})):
        refused(content, "not a museviz file")
    refused(b"", "empty")
    refused("a.museviz", "bytes")


def test_truncated_files(run):
    content = storage.dumps(run)
    for length in (1, 20, 45, len(content) // 2, len(content) - 30, len(content) - 1):
        refused(content[:length], "truncated")


def test_a_flipped_bit_is_refused_or_changes_nothing(run):
    content, rng, refusals = storage.dumps(run), np.random.default_rng(0), 0
    for at in rng.integers(len(content), size=80):
        flipped = bytearray(content)
        flipped[at] ^= 1 << rng.integers(8)
        try:
            assert storage.dumps(storage.loads(flipped)) == content
        except mv.InputError:
            refusals += 1
    assert refusals > 40


def test_newer_files(run):
    refused(zipped({archive.HEADER: json.dumps({"version": 99})}), "newer museviz: it is in format 99")
    tree = tree_of(run)
    for change in (
        {"kind": "forest"},
        {"event_kinds": ["merge"] * len(tree["event_kinds"])},
        {"end": {**tree["end"], "settings": {"momentum": 1}}},
    ):
        with pytest.raises(mv.InputError, match="newer museviz"):
            load_tree(tree | change)


def test_zip_bombs(run, monkeypatch):
    monkeypatch.setattr(archive, "MAX_INFLATED_BYTES", 10**6)
    refused(zipped(members_of(run) | {"data/X.npy": bytes(10**6)}), "would unpack")
    refused(zipped(members_of(run), zipfile.ZIP_BZIP2), "damaged")
    refused(zipped({archive.HEADER: "[" * 100_000}), "damaged")


def test_an_array_that_claims_terabytes_or_holds_a_pickle(run, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    huge, trap = io.BytesIO(), io.BytesIO()
    np.lib.format.write_array_header_1_0(huge, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 2)})
    np.save(trap, np.array([Trap()]))
    for file in (huge, trap):
        refused(zipped(members_of(run) | {"data/X.npy": file.getvalue()}), "damaged")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("place", "field", "wrong"),
    [
        ("net/clock", "winner", [-1, 3]),
        ("net/clock", "majority", [-2, 2]),
        ("net/clock", "learned", [-1, 503]),
        ("net/clock", "predicted", [499, 2**63 - 1]),
        ("net/layers", "units", [0, 9]),
        ("net/orders", "kind", [-1, 99]),
        ("best/arrays/layers", "units", [0, 9]),
        ("recent/rows", "label", [-2, 2]),
    ],
)
def test_an_index_out_of_range_never_reaches_the_compiled_step(run, place, field, wrong):
    tree = tree_of(run.model_at(502))
    records = tree["state"]
    for key in place.split("/"):
        records = records[key]
    for value in wrong:
        records[field][0] = value
        with pytest.raises(mv.InputError, match="damaged"):
            load_tree(tree)


def leaves(node):
    for key, value in node.items():
        yield from leaves(value) if isinstance(value, dict) else [(node, key)]


@both_presets
def test_every_array_must_have_its_shape_and_type(make):
    tree = tree_of(small_run(make).model_at(502))
    for node, key in leaves(tree):
        if isinstance(array := node[key], np.ndarray) and array.size and key != "orders":
            shorter = [np.delete(array, 0, axis) for axis in range(array.ndim)]
            # The best layer may date from before a feature came.
            if node is tree["state"]["best"]["arrays"] and key == "U":
                shorter.pop()
            for node[key] in (*shorter, array[None], np.zeros(array.shape, np.uint8), None):
                with pytest.raises(mv.InputError, match="damaged"):
                    load_tree(tree)
            node[key] = array


def spoiled(value, rng):
    if not isinstance(value, np.ndarray):
        odd = [None, -1, 0, 1, 10**6, 2**70, 0.5, "a", [], [[]], ["a", "a"], True]
        return odd[rng.integers(len(odd))]
    part = value = copy.deepcopy(value)
    while part.dtype.names:
        part = part[rng.choice(part.dtype.names)]
    odd = [np.nan, np.inf, -1e300, 0] if part.dtype.kind == "f" else [-2, -1, 0, 1, 3, 9, 30_000, 2**62]
    part[rng.random(part.shape) < 0.5] = rng.choice(odd).astype(part.dtype)
    return value


@both_presets
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_any_wrong_value_is_refused_or_harmless(make, seed=0, rounds=60):
    run, rng, refusals = small_run(make), np.random.default_rng(seed), 0
    tree = tree_of(mv.prequential(run.model_at(502), run.data, 4))
    places = list(leaves(tree))
    for index in rng.integers(len(places), size=rounds):
        node, key = places[index]
        sound, node[key] = node[key], spoiled(node[key], rng)
        try:
            loaded = load_tree(tree)
        except mv.InputError:
            refusals += 1
        else:
            loaded.signals(points=10)
            if loaded.data is not None:
                assert loaded.model_at(loaded.rows.stop).rows_seen == 1102
        node[key] = sound
    assert rounds / 4 < refusals < rounds


def test_fields_and_kinds_of_event_are_matched_by_name(run):
    vetoed = run.fork(250, forbid="layer")
    tree = tree_of(vetoed)
    events, last = tree["record"]["events"], len(tree["event_kinds"]) - 1
    events["source"][events["kind"] == tree["event_kinds"].index("veto")] *= -1
    events["source"][events["kind"] == tree["event_kinds"].index("veto")] += last
    tree["event_kinds"].reverse()
    for records in (events, tree["start"]["net"]["orders"], tree["end"]["net"]["orders"]):
        records["kind"] = last - records["kind"]
    names = events.dtype.names[::-1]
    other = np.zeros(len(events), [("later", "f8"), *((n, events.dtype[n].newbyteorder()) for n in names)])
    for name in names:
        other[name] = events[name]
    tree["record"]["events"] = other
    loaded = load_tree(tree)
    assert_same_run(loaded, vetoed)
    assert loaded.replay.start.state.net.orders.tolist() == vetoed.replay.start.state.net.orders.tolist()

    tree["record"]["events"] = repack_fields(other[[name for name in names if name != "forced"]])
    assert not load_tree(tree).events["forced"].any()


def test_a_setting_that_the_file_lacks_is_as_it_was_before_that_setting():
    tree = tree_of(mv.MuseRNN.tuned())
    assert (
        load_tree(tree | {"settings": {"seed": 4}}).settings
        == mv.MuseRNN(seed=4, steady_growth=False, cautious_alarms=False).settings
    )
