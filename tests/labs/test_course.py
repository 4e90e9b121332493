"""A teacher's course does what its file says, or is refused with the lesson and the step."""

import pytest

import museviz as mv
from museviz.labs.course import read_course
from museviz.labs.guide.telling import tell_in
from museviz.labs.guide.words import parts_of
from museviz.labs.shared.jobs import Unwatched
from museviz.labs.site.plan import Plan

STEP = '[[lessons]]\nname = "a"\ntitle = "A"\n{}\n[[lessons.steps]]\ntext = "Look."\n{}\n'
DATA = "line20-2000_line200-2000"
LINES = f'link = {{ data = "{DATA}" }}'
GLASS = 'lab = "attributes"\nlink = { data = "glass" }'


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (path := tmp_path / "course.toml").write_text(text, encoding="utf-8")
        return read_course(path, str)

    return read_text


def saying(words, step=""):
    return STEP.format(LINES, step).replace('"Look."', f"'''{words}'''")


MISTAKES = {
    "line 1|end of document": "title = ",
    r"lesson 1 \(a\), step 1 names no data": STEP.format("", ""),
    "step 1.*'eat'.*eta": STEP.format(LINES, "link = { eat = 1 }"),
    "step 1: eta must": STEP.format(LINES, "link = { eta = -1 }"),
    "step 1: the answer": STEP.format(LINES, 'choices = ["x"]\nanswer = "y"'),
    "control eta": STEP.format(LINES + "\ncontrols = { eta = [1, -1] }", ""),
    "no control 'forks'": STEP.format(LINES + '\ncontrols = ["forks"]', ""),
    "lesson 2.*earlier lesson": STEP.format(LINES, "") * 2,
    r"data\.x.*does not exist": '[data.x]\nfile = "absent.csv"\n' + STEP.format(LINES, ""),
    "publish_rows must be true or false": '[data.x]\nfile = "x"\npublish_rows = "no"\n'
    + STEP.format(LINES, ""),
    r"\(a\), step 1: halt.*'drifts'.*drift": STEP.format(LINES, 'link = { halt = "drifts" }'),
    r"\(a\), step 1: row is 4,000, and the run has 4,000": STEP.format(LINES, "link = { row = 4000 }"),
    "step 1: stop is 4,001": STEP.format(LINES, "link = { stop = 4001 }"),
    "step 1: start is 9, which is not before": STEP.format(LINES, "link = { start = 9, stop = 3 }"),
    "step 1: row is 50, outside": STEP.format(LINES, "link = { row = 50, stop = 30 }"),
    "step 1: y is 2, and the features are 0 to 1": STEP.format(LINES, "link = { x = 0, y = 2 }"),
    "step 1: unshuffle is 1": STEP.format(LINES, "link = { unshuffle = 1 }"),
    "step 1: The fork at row 0": STEP.format(LINES, 'link = { forks = "0~forbid:prune" }'),
    "step 1: theme must": STEP.format(LINES, 'link = { theme = "pink" }'),
    "step 1: a question needs two": STEP.format(LINES, 'question = "Why?"'),
    "step 1 has choices, but no question": STEP.format(LINES, 'choices = ["x", "y"]'),
    "step 1.*'Gold'": STEP.format(GLASS, 'link = { columns = "Mg,Gold" }'),
    "step 1.*'x9'": STEP.format(LINES, 'link = { without = "x9" }'),
    "step 1: step is 99": STEP.format(GLASS, "link = { step = 99 }"),
    "step 1: only the stream lab has play": STEP.format(GLASS, "play = true"),
    "step 1: there is no control 'presets'": STEP.format(LINES, 'follows = ["presets"]'),
    "step 1: the claim 'accuracy < 0.5' is false": STEP.format(LINES, 'claims = ["accuracy < 0.5"]'),
    "step 1: the claim 'accuracy' is no comparison": STEP.format(LINES, 'claims = ["accuracy"]'),
    "step 1: row must be a whole number": STEP.format(LINES, 'link = { row = "accuracy" }'),
    "step 1.*no figure 'acuracy'.*accuracy": saying("{{ acuracy }}"),
    "step 1.*no split event": saying("{{ first.split.row }}"),
    "step 1.*no number or name": saying("{{ view }}"),
    "step 1.*has no value": saying("{{ rows.__globals__ }}"),
    r"step 1.*\\alfa is not a known": saying(r"$\alfa$"),
    "step 1.*lacks a part": saying(r"$\frac{1}$"),
    "step 1.*not well-formed": saying(r"$x^$"),
    "step 1.*a link": saying(r"$\href{page.html}{a}$"),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_in_a_course_is_named_with_its_place(read, words):
    with pytest.raises(mv.InputError, match=words):
        read(MISTAKES[words])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (STEP.format(LINES, 'link = { tab = "whatif" }'), r"\(a\), step 1: .*no tab 'whatif'"),
        (STEP.format(GLASS, "link = { seeds = 3 }"), "step 1: seeds"),
        (STEP.format(LINES + '\ncontrols = ["eta"]', ""), "values of the control eta"),
    ],
    ids=["tab", "seeds", "control"],
)
def test_what_only_the_full_labs_can_show_is_refused_at_the_build(read, text, words):
    course = read(text)
    with pytest.raises(mv.InputError, match=words):
        Plan.of(course)


@pytest.mark.parametrize("preset", ["paper", "tuned"])
def test_a_step_takes_its_rows_and_figures_from_whichever_run_it_is_told_of(read, preset):
    words = "{{ first.drift.row }} {{ view.accuracy }} {{ so_far.accuracy }} {{ rows(0, 9).count.drift }}"
    lesson = read(saying(words, 'link = { row = "first.drift.row + 1", start = "true_drifts[0]" }')).lessons[
        "a"
    ]
    told = tell_in(lesson, 1, {"data": DATA, "preset": preset}, Unwatched())

    data = mv.datasets.compose(DATA)
    run = mv.prequential(mv.MuseRNN.tuned() if preset == "tuned" else mv.MuseRNN(), data)
    drift, right = run.events.query("kind == 'drift'")["row"].iloc[0], run.predictions == data.y
    assert told.place == {"row": drift + 1, "start": 2000}
    assert "".join(told.text) == f"{drift:,} {right[2000:].mean():.1%} {right[: drift + 2].mean():.1%} 0"


def test_a_copied_address_is_a_link_with_its_pin_and_its_theme(read):
    address = f"http://localhost:5006/stream?data={DATA}&pin_data={DATA}&pin_preset=tuned&theme=dark&lesson=b"
    lesson = read(STEP.format(f'link = "{address}"', 'claims = ["behind.settings.kalman"]')).lessons["a"]
    assert lesson.dark and lesson.link().endswith("pin_preset=tuned&lesson=a&theme=dark")


def test_prices_are_no_equations_and_markup_in_an_equation_is_text():
    assert "".join(parts_of(r"It costs $5, or $6 with \$x\$.", None)) == "It costs $5, or $6 with $x$."
    _, equation = parts_of(r"So $\text{<b>} x^2$", None)
    text, power = equation["children"][0]["children"]
    assert (text["tag"], text["children"], power["tag"]) == ("mtext", ["<b>"], "msup")


def test_planning_compares_each_run_with_few_others(read, monkeypatch):
    from museviz.labs.stream.lineup import Lineup

    course = read(STEP.format(f"{LINES}\ncontrols = {{ seed = {[*range(20)]}, eta = {[*range(1, 9)]} }}", ""))
    compared, equal = [], Lineup.__eq__
    monkeypatch.setattr(Lineup, "__eq__", lambda *pair: compared.append(1) or equal(*pair))
    runs = len(Plan.of(course).orders)
    assert runs == 20 * 9 and len(compared) < 3 * runs * (20 + 8)
