"""`museviz site`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from museviz.cli import common
from museviz.cli.own_model import load_model
from museviz.cli.sweep import Jobs
from museviz.datasets.wording import counted, listed


def site(
    course: Annotated[
        Path | None, typer.Argument(exists=True, dir_okay=False, help="A TOML file of lessons; ours if none.")
    ] = None,
    output: Annotated[Path, typer.Option(help="The folder to write.")] = Path("site"),
    jobs: Jobs = -1,
) -> None:
    """Build a course as a folder of pages that any plain web server can serve.

    Its runs are computed now, so its visitors need nothing but a browser.
    """
    from museviz.experiments.running import check_jobs
    from museviz.labs.course import read_course
    from museviz.labs.site.building import Site

    check_jobs(jobs)
    lessons = read_course(course, load_model)
    planned = Site(lessons, output, "museviz serve" + (f" --course {course.name}" if course else ""))
    if own := {lesson.data.name for lesson in lessons.lessons.values() if lesson.data}:
        print(
            f"Warning: the site will hold rows of {listed(sorted(own))}, for anyone who opens it.",
            file=sys.stderr,
        )
    print(
        f"This makes {counted(planned.runs, 'run')}, and about {planned.estimate(jobs):,.0f} MB.", flush=True
    )
    with common.progress_bar("Computing") as progress:
        megabytes = planned.build(jobs, progress)
    print(f"Wrote {megabytes:,.1f} MB. To see it: python -m http.server --directory {output}")
