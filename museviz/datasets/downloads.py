"""The data folder, and checked downloads into it."""

from __future__ import annotations

import contextlib
import dataclasses
import gzip
import hashlib
import io
import logging
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, TypeVar

import platformdirs

from museviz._errors import InputError
from museviz._files import atomic_write
from museviz._progress import Progress

T = TypeVar("T")
UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases/"
UCI_ZIPS = "https://archive.ics.uci.edu/static/public/"
GITHUB = "https://raw.githubusercontent.com/"
# What reading a cut or foreign file raises, from gzip, zipfile, NumPy and pandas.
DAMAGE = (OSError, EOFError, ValueError, LookupError, zlib.error, zipfile.BadZipFile)
BLOCK_BYTES = 2**18
_TIMEOUTS = (15, 30)  # Seconds to connect, with the TLS handshake; and between bytes.
_BUSY = (429, 500, 502, 503, 504)
_BACKOFF_SECONDS = 1.0

log = logging.getLogger("museviz")


class SourceFailed(Exception):
    """One address did not give the file; another may."""


@dataclasses.dataclass(frozen=True)
class RawFile:
    """A published file. Mirrors are tried in order; one that ends in .zip may hold the file as a member."""

    name: str
    urls: tuple[str, ...]
    digest: str
    algorithm: str = "sha256"

    def matches(self, content: bytes) -> bool:
        return hashlib.new(self.algorithm, content, usedforsecurity=False).hexdigest() == self.digest


def folders() -> list[Path]:
    """Where data is looked for: MUSEVIZ_DATA, then the user's cache."""
    chosen = os.environ.get("MUSEVIZ_DATA")
    return [
        *([Path(chosen).expanduser().absolute()] if chosen else []),
        platformdirs.user_cache_path("museviz"),
    ]


def find(*names: str) -> Path | None:
    paths = (folder / name for folder in folders() for name in names)
    return next((path for path in paths if os.path.isfile(path)), None)  # noqa: PTH113 - never raises


def writable_folder() -> Path:
    for folder in folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return folders()[0]


def store(name: str, write: Callable[[BinaryIO], object]) -> None:
    """Keep a file for next time, whole or not at all. The data is in hand, so failing to is no error."""
    folder = writable_folder()
    try:
        with atomic_write(folder / name) as file:
            write(file)
    except OSError as error:
        log.warning("%s could not be kept in %s (%s). Set MUSEVIZ_DATA.", name, folder, error.strerror)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a damaged file in the data folder raises into advice."""
    try:
        yield
    except DAMAGE as error:
        raise damaged(path, " ".join(str(error).split())[:120]) from error


def damaged(path: Path, why: str) -> InputError:
    return InputError(f"{path} is damaged or is another file ({why}). Delete it or replace it.")


def transfer(url: str, progress: Progress | None) -> Generator[bytes, None, None]:
    """The bytes at `url`, as they arrive."""
    import requests
    import urllib3

    log.info("Downloading %s", url)
    # Only a busy server is asked again. For any other failure, the next mirror is the better hope.
    retry = urllib3.Retry(
        total=3,
        connect=0,
        read=False,
        other=0,
        status_forcelist=_BUSY,
        backoff_factor=_BACKOFF_SECONDS,
        retry_after_max=20,
        raise_on_status=False,
    )
    session, headers = requests.Session(), {"Accept-Encoding": "identity"}
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
    try:
        with session, session.get(url, stream=True, timeout=_TIMEOUTS, headers=headers) as reply:
            if not reply.ok:
                raise SourceFailed(f"the server answered {reply.status_code}")
            done, total = 0, int(reply.headers.get("Content-Length", 0))
            # Some servers call a .gz file's own compression a content encoding, so that is not decoded.
            for block in reply.raw.stream(BLOCK_BYTES, decode_content=not url.endswith(".gz")):
                done = reply.raw.tell() if total else done + len(block)
                if progress:
                    progress(done, total)
                yield block
    except requests.exceptions.SSLError as error:
        raise SourceFailed(
            "the server's certificate is not trusted (if your network has its own, name that file in "
            "REQUESTS_CA_BUNDLE)"
            if "CERTIFICATE_VERIFY_FAILED" in str(error)
            else "the secure connection failed"
        ) from error
    except requests.Timeout as error:
        raise SourceFailed("no connection: the server did not answer in time") from error
    except requests.RequestException as error:
        raise SourceFailed("no connection") from error
    except urllib3.exceptions.HTTPError as error:
        raise SourceFailed("the transfer broke off") from error


def from_mirrors(urls: Sequence[str], attempt: Callable[[str], T], wanted: str) -> T:
    """The first attempt that works. `wanted` tells the user what to fetch by hand if none does."""
    causes = []
    for url in urls:
        try:
            return attempt(url)
        except SourceFailed as failure:
            causes.append(str(failure))
    raise InputError(
        f"The download failed: {'; '.join(dict.fromkeys(causes))}. Try again, or get {wanted} "
        f"and put it in {writable_folder()} (MUSEVIZ_DATA chooses another folder)."
    )


def fetch(files: Sequence[RawFile], progress: Progress | None) -> list[bytes]:
    """The checked content of each file, from the data folder if it is there, else from a mirror."""
    paths = [find(file.name) for file in files]
    absent = [file for file, path in zip(files, paths, strict=True) if path is None]
    wanted = " and ".join(f"{file.name} from {file.urls[0]}" for file in absent)
    return [
        _from_folder(file, path) if path else _download(file, wanted, progress)
        for file, path in zip(files, paths, strict=True)
    ]


def _from_folder(file: RawFile, path: Path) -> bytes:
    with reading(path):
        content = path.read_bytes()
    if not file.matches(content):
        raise damaged(path, f"its hash is not that of {file.urls[0]}")
    return content


def _download(file: RawFile, wanted: str, progress: Progress | None) -> bytes:
    def attempt(url: str) -> bytes:
        content = b"".join(transfer(url, progress))
        if url.endswith(".gz") and not file.matches(content):  # A proxy may have compressed it once more.
            with contextlib.suppress(*DAMAGE):
                content = gzip.decompress(content)
        if url.endswith(".zip") and not file.name.endswith(".zip"):
            with contextlib.suppress(*DAMAGE):
                content = zipfile.ZipFile(io.BytesIO(content)).read(file.name)
        if not file.matches(content):
            raise SourceFailed(f"what arrived as {file.name} has the wrong hash")
        return content

    return from_mirrors(file.urls, attempt, wanted)
