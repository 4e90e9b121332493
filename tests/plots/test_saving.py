"""Figures as files."""

import itertools
import re
import warnings
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure
from PIL import Image

import museviz as mv
from museviz.plots.paper.charts import STYLE, draw_chart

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
        "critical_difference": plots.critical_difference(mv.experiments.rank(models)),
        "retention": plots.retention(RUN.retention()),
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


def test_a_figure_names_its_data_and_the_network_stops_at_its_step(tmp_path):
    result = mv.ial.train(GLASS)
    mv.plots.save(mv.plots.subnetworks(result, 1), tmp_path / "a.svg")
    texts = set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert "glass" in texts
    assert texts & set(GLASS.feature_names) == {GLASS.feature_names[f] for f in result.ordering.order[:2]}


@pytest.mark.parametrize("width", [3.3, 7.5])
@pytest.mark.parametrize("name", ["step_errors", "approaches", "spreads", "epochs"])
def test_level_names_do_not_overlap_and_keys_stay_on_the_sheet(figures, name, width):
    with matplotlib.rc_context(STYLE):
        sheet = Figure((width, 3), layout="constrained")
        draw_chart(figures[name].object, axes := sheet.subplots())
        sheet.draw_without_rendering()
        level = [label.get_window_extent() for label in axes.get_xticklabels() if not label.get_rotation()]
        assert all(left.x1 < right.x0 for left, right in itertools.pairwise(level))
        assert max(key.get_window_extent().x1 for key in axes.texts) <= sheet.bbox.width


@pytest.mark.parametrize("ending", ["png", "pdf"])
def test_chinese_and_japanese_names_have_their_glyphs(tmp_path, ending):
    if not any("CJK" in path for path in font_manager.findSystemFonts()):
        pytest.skip("needs a system font with Chinese and Japanese letters, such as Noto CJK")
    table = RUN.windows[["accuracy", "no_change"]].set_axis(["准确率", "そのまま"], axis=1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # Matplotlib warns of each glyph that it lacks.
        mv.plots.save(mv.plots.curves(table), tmp_path / f"a.{ending}", title="データ")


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
