"""Many visitors on one server."""

import asyncio
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

import museviz as mv
from tests.labs.browsing import serving
from tests.labs.wire import Guest


def test_thirty_visitors_each_get_their_own_run(tmp_path):
    data = "xor-1500_disc-1500"

    async def visitor(url, number):
        guest = await Guest.arrive(url, f"stream?data={data}&seed={number % 3}")
        await guest.scene()
        await guest.release_slider("Activation strength η", 1 + number / 10)
        scene = await guest.scene()
        guest.leave()
        return scene["accuracy"]

    async def room(url):
        return await asyncio.gather(*(visitor(url, number) for number in range(30)))

    # In a thread, since Playwright may be holding this one's event loop.
    with serving(tmp_path) as server, ThreadPoolExecutor(1) as pool:
        shown = pool.submit(asyncio.run, room(server.url)).result()
        assert "Traceback" not in server.log()
    models = (mv.MuseRNN(eta=round(1 + number / 10, 9), seed=number % 3) for number in range(30))
    assert shown == [mv.prequential(model, mv.datasets.compose(data)).accuracy for model in models]


@pytest.mark.parametrize("route", ["stream", "attributes", "compare"])
def test_a_password_puts_the_login_before_every_lab(locked, route):
    with urllib.request.urlopen(f"{locked.url}/{route}") as page:
        assert "/login" in page.url
    assert "Error" not in locked.log()


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("locked"), "--basic-auth", "chalk") as server:
        yield server
