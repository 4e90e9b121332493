"""`museviz site` and `museviz preview`."""

import contextlib
import sys
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from museviz.cli import common
from museviz.cli.own_model import load_model
from museviz.cli.sweep import Jobs
from museviz.datasets.wording import counted, listed

_TOO_LARGE = (
    "that is more than the 1 GB that GitHub Pages allows. Fewer values for the controls make it smaller."
)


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
    from museviz.labs.site.building import PAGES_MEGABYTES, Site

    check_jobs(jobs)
    lessons = read_course(course, load_model)
    planned = Site(lessons, output, "museviz serve" + (f" --course {course.name}" if course else ""))
    for lesson in lessons.lessons.values():
        if lesson.lacks:
            print(f"Left out: {lesson.title}. {lesson.lacks}", file=sys.stderr)
    tables = {lesson.data.name: lesson.publish_rows for lesson in lessons.lessons.values() if lesson.data}
    if published := sorted(name for name, with_rows in tables.items() if with_rows):
        print(
            f"Warning: the site will hold rows of {listed(published)}, for anyone who opens it.",
            file=sys.stderr,
        )
    if private := sorted(tables.keys() - published):
        print(
            f"The site will hold no single rows of {listed(private)}. To show them, set publish_rows = true."
        )
    estimate = planned.estimate(jobs)
    print(f"This makes {counted(planned.runs, 'run')}, and about {estimate:,.0f} MB.", flush=True)
    if estimate > PAGES_MEGABYTES:
        print(f"Warning: {_TOO_LARGE} Press Ctrl-C to stop now.", file=sys.stderr, flush=True)
    with common.progress_bar("Computing") as progress:
        megabytes = planned.build(jobs, progress)
    if megabytes > PAGES_MEGABYTES >= estimate:
        print(f"Warning: {_TOO_LARGE}", file=sys.stderr)
    print(f"Wrote {megabytes:,.1f} MB. To see it: museviz preview {output}")


def preview(
    folder: Annotated[Path, typer.Argument(help="A folder that museviz site wrote.")] = Path("site"),
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    browser: Annotated[bool, typer.Option(help="Open the course in a browser.")] = True,
) -> None:
    """Show a built course on this machine, as its students will see it."""
    from museviz.labs.site.preview import preview_server

    with preview_server(folder, port) as server, contextlib.suppress(KeyboardInterrupt):
        address = f"http://localhost:{server.server_port}/"
        print(f"The course is at {address} until you press Ctrl-C.", flush=True)
        if browser:
            webbrowser.open(address)
        server.serve_forever()
