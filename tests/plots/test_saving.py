"""Figures as files."""

import re
from xml.etree import ElementTree

import pytest
from PIL import Image

import museviz as mv

RUN = mv.prequential(mv.MuseRNN(), mv.datasets.compose("line20-2000_line140-2000"))
GLASS = mv.datasets.load("glass")


@pytest.fixture(scope="module")
def figures():
    result, plots = mv.ial.train(GLASS), mv.plots
    sweep = {"data": RUN.data, "seeds": 2, "jobs": 1}
    models = mv.sweep(**sweep, model=["paper", "tuned"])
    return {
        "tracks": plots.tracks(RUN, [RUN.fork(100, eta=2.0), RUN.fork(100, eta=0.1)]),
        **{name: getattr(plots, name)(RUN) for name in ("lives", "feature_drift")},
        **{name: getattr(plots, name)(RUN, 3500) for name in ("network", "surface", "drift_test")},
        **{name: getattr(plots, name)(result) for name in ("step_errors", "step_ad", "subnetworks")},
        **{name: getattr(plots, name)(result, 1) for name in ("candidates", "spreads", "epochs")},
        "order_image": plots.order_image(mv.ial.train(mv.Dataset(GLASS.X, GLASS.y, image_shape=(3, 3)))),
        "column_errors": plots.column_errors(mv.ial.importance(GLASS)),
        "approaches": plots.approaches(mv.sweep(GLASS, "ial", approach=["ad", "batch"], seeds=2, jobs=1)),
        "curves": plots.curves(RUN.windows[["accuracy", "no_change"]]),
        "heat_map": plots.heat_map(mv.sweep(**sweep, eta=[0.5, 1.0], epsilon=[0.1, 0.2])),
        "bands": plots.bands(mv.sweep(**sweep, windows=True)),
        **{name: getattr(plots, name)(models) for name in ("side_by_side", "speed")},
    }


def test_every_figure_saves_as_vectors_of_the_given_size(figures, tmp_path):
    assert set(mv.plots.__all__) - figures.keys() == {"animate", "save", "show", "reproduction_report"}
    for name, figure in figures.items():
        mv.plots.save(figure, path := tmp_path / f"{name}.svg", (6, 4))
        root = ElementTree.parse(path).getroot()
        assert (root.get("width"), root.get("height")) == ("432pt", "288pt")
        assert root.findall(".//{*}path") and root.findall(".//{*}text"), name
        # Only the surface's shading and the units' pictures are pixels by nature.
        assert name in ("surface", "network") or not root.findall(".//{*}image"), name


def test_a_figures_own_save_writes_the_format_that_the_name_asks_for(figures, tmp_path):
    for ending in ("svg", "pdf", "png"):
        figures["tracks"].save(tmp_path / f"a.{ending}", size=(5, 4), dpi=100)
    assert {path.name for path in tmp_path.iterdir()} == {"a.svg", "a.pdf", "a.png"}
    assert Image.open(tmp_path / "a.png").size == (500, 400)
    assert re.search(rb"/MediaBox \[ 0 0 360 288 \]", (tmp_path / "a.pdf").read_bytes())


def test_users_text_stays_text(tmp_path):
    name = r"$\broken{$ <b>"
    mv.plots.save(mv.plots.curves(RUN.windows[["accuracy"]].set_axis([name], axis=1)), tmp_path / "a.svg")
    assert name in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()


@pytest.mark.parametrize(
    ("name", "size", "words"), [("a.jpg", None, "must end in"), ("a.png", (800, 600), "inches")]
)
def test_a_bad_name_or_size_is_refused(figures, tmp_path, name, size, words):
    with pytest.raises(mv.InputError, match=words):
        mv.plots.save(figures["lives"], tmp_path / name, size)


def test_a_stretch_saves_as_an_animation(tmp_path):
    mv.plots.animate(RUN, path := tmp_path / "drift.gif", start=1900, stop=3100, frames=3)
    assert Image.open(path).n_frames == 3
