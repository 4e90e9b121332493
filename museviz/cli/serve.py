"""`museviz serve`."""

import secrets
from pathlib import Path
from typing import Annotated, Any

import typer

import museviz as mv
from museviz.cli import common
from museviz.cli.run import Tuned, make_model
from museviz.datasets.follow import follow as follow_file
from museviz.muse.settings import CHUNK_SIZE
from museviz.muse.tape import HORIZON


@common.setting_flags([CHUNK_SIZE, HORIZON])
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 5006,
    browser: Annotated[bool, typer.Option(help="Open the stream lab in a browser.")] = True,
    address: Annotated[str, typer.Option(help="Where to listen; 0.0.0.0 lets others in.")] = "127.0.0.1",
    allow_websocket_origin: Annotated[
        list[str] | None, typer.Option(metavar="HOST:PORT", help="A name by which visitors reach the server.")
    ] = None,
    basic_auth: Annotated[
        str | None, typer.Option(help="A password, or a JSON file of names and passwords, for Panel's login.")
    ] = None,
    follow: Annotated[
        Path | None, typer.Option(help="A growing CSV file for the stream lab to follow.")
    ] = None,
    target: common.Target = None,
    tuned: Tuned = False,
    **flags: Any,
) -> None:
    """Serve the labs. --target, --tuned, --chunk-size and --horizon go with --follow."""
    live = None
    if follow:
        horizon = flags.pop("horizon")
        model, chunk_size = make_model(tuned, flags)
        limits = common.typed({"chunk_size": chunk_size, "horizon": horizon})
        live = mv.LiveRun(follow_file(follow, target), model, name=follow.name, **limits)
    elif target or tuned or common.typed(flags):
        raise mv.InputError("--target, --tuned, --chunk-size and --horizon go with --follow FILE.")
    options: dict[str, Any] = {}
    if allow_websocket_origin:
        options["websocket_origin"] = [*allow_websocket_origin, f"localhost:{port}"]
    elif port:
        options["websocket_origin"] = [f"{host}:{port}" for host in ("localhost", address)]
    if basic_auth:
        options |= {"basic_auth": basic_auth, "cookie_secret": secrets.token_hex(32)}

    from museviz.labs import server

    server.serve(port, address, browser, live, **options)
