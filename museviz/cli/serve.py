"""`museviz serve`."""

import gc
import secrets
from pathlib import Path
from typing import Annotated, Any

import typer

import museviz as mv
from museviz.cli import common
from museviz.cli.own_model import OwnModel, load_model
from museviz.cli.run import Tuned, make_model
from museviz.live.tape import HORIZON
from museviz.runs.recording.protocol import CHUNK_SIZE


@common.reading_flags
@common.setting_flags([CHUNK_SIZE, HORIZON])
def serve(
    reading: dict[str, Any],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 5006,
    browser: Annotated[bool, typer.Option(help="Open the stream lab in a browser.")] = True,
    address: Annotated[str, typer.Option(help="Where to listen; 0.0.0.0 lets others in.")] = "127.0.0.1",
    allow_websocket_origin: Annotated[
        list[str] | None, typer.Option(metavar="HOST:PORT", help="A name by which visitors reach the server.")
    ] = None,
    basic_auth: Annotated[
        str | None,
        typer.Option(help="A password, or a JSON file of names and passwords, that visitors must give."),
    ] = None,
    follow: Annotated[
        Path | None, typer.Option(help="A growing CSV file for the stream lab to follow.")
    ] = None,
    course: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A TOML file of your own lessons.")
    ] = None,
    model: OwnModel = None,
    tuned: Tuned = False,
    **flags: Any,
) -> None:
    """Serve the labs. The flags from --tuned on go with --follow."""
    live = None
    own = load_model(model) if model else None
    if follow:
        horizon = flags.pop("horizon")
        made, chunk_size = make_model(tuned, flags, model)
        limits = common.typed({"chunk_size": chunk_size, "horizon": horizon})
        live = mv.LiveRun(common.follow_file(follow, reading), made, name=follow.name, **limits)
    elif reading or tuned or common.typed(flags):
        raise mv.InputError("The flags for the model and for reading a file go with --follow FILE.")
    options: dict[str, Any] = {}
    if allow_websocket_origin:
        options["websocket_origin"] = [*allow_websocket_origin, f"localhost:{port}"]
    elif port:
        options["websocket_origin"] = [f"{host}:{port}" for host in ("localhost", address)]
    if basic_auth:
        options |= {"basic_auth": basic_auth, "cookie_secret": secrets.token_hex(32)}

    # Panel's classes live as long as the server, so searching them for garbage as they load only takes time.
    gc.disable()
    from museviz.labs import server
    from museviz.labs.course import read_course

    gc.freeze()
    gc.enable()
    server.serve(
        port, address, browser, live, own, read_course(course, load_model) if course else None, **options
    )
