"""Finding, fetching and installing WordNet, SemCor and NLTK's tagger."""

import os
import queue
import sys
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import platformdirs

from wsd_tui.domain import Progress, WsdError, digest, quiet
from wsd_tui.files import replacing
from wsd_tui.resources import nltk_packages
from wsd_tui.resources.nltk_packages import PACKAGES, Package

DEBIAN_WORDNET = Path("/usr/share/wordnet")
STALL_SECONDS = 15.0
_EXTRAS = {"spacy": "spacy", "wn": "wn", "germanet": "germanetpy", "dask": "distributed"}
NAMES = tuple(PACKAGES)


class Finding(NamedTuple):
    """Where something is installed, or else (`where` is empty) how to get it."""

    name: str
    where: str
    remedy: str


def cache_folder() -> Path:
    """The user's folder of things that can be made again."""
    return _folder("WSD_TUI_CACHE", platformdirs.user_cache_path("wsd-tui"))


def data_folder() -> Path:
    """The user's folder of installed resources, laid out as an nltk_data tree."""
    return _folder("WSD_TUI_DATA", platformdirs.user_data_path("wsd-tui"))


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


@contextmanager
def writing(variable: str) -> Iterator[None]:
    """Report a failure to write in the folder that an environment variable can move."""
    try:
        yield
    except OSError as error:
        raise WsdError(f"cannot write: {error}; free some space, or set {variable} to another folder") from None


def _nltk_folders() -> list[Path]:
    """NLTK's own search path. Asking NLTK for it would take two seconds of import."""
    named = [Path(folder).expanduser() for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    prefix = Path(sys.prefix)
    parents = [Path.home(), prefix, prefix / "share", prefix / "lib"]
    if os.name == "nt":
        parents += map(Path, (os.environ.get("APPDATA", "C:/"), "C:/", "D:/", "E:/"))
    else:
        parents += map(Path, ("/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"))
    return named + [parent / "nltk_data" for parent in parents]


def find(name: str) -> Path | None:
    """The folder or zip file that holds "wordnet", "semcor" or "tagger", if there is one."""
    package = PACKAGES[name]
    trees = [data_folder(), *_nltk_folders()]
    places = [tree / package.shelf / (package.id + suffix) for tree in trees for suffix in (".zip", "")]
    if name == "wordnet":
        places.append(DEBIAN_WORDNET)
    return next((place for place in places if nltk_packages.holds(name, place)), None)


def stamp(place: Path) -> str:
    """A value that changes when a file, or a file in a folder, does."""
    paths = sorted(place.iterdir()) if place.is_dir() else [place]
    return digest(*((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths))


def _install(name: str, files: dict[str, bytes]) -> None:
    package = PACKAGES[name]
    with (
        writing("WSD_TUI_DATA"),
        replacing(data_folder() / package.shelf / f"{package.id}.zip") as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for file, content in files.items():
            archive.writestr(f"{package.id}/{file}", content)


def install_from(path: Path, progress: Progress = quiet) -> list[str]:
    """Copy the resources in a folder or zip file into the data folder, and return their names."""
    progress("Looking for resources", 0, None)
    found = nltk_packages.search(path)
    if not found:
        raise WsdError(f"{path}: holds no whole WordNet 3.0, SemCor or tagger; give an nltk_data folder or zip")
    for done, (name, files) in enumerate(found.items()):
        progress(f"Installing {PACKAGES[name].title}", done, len(found))
        _install(name, files)
    progress("Installed", len(found), len(found))
    return list(found)


def _download(package: Package, folder: str, progress: Progress) -> str:
    """Run NLTK's downloader; return what went wrong, or "". It has its own thread so that we can give up."""
    from nltk import downloader

    messages: queue.SimpleQueue[object] = queue.SimpleQueue()

    def run() -> None:
        try:
            fetcher = downloader.Downloader(os.environ.get("WSD_TUI_NLTK_INDEX"), folder)
            for message in fetcher.incr_download(package.id, folder):
                messages.put(message)
            messages.put("")
        except Exception as error:  # such as a proxy's sign-in page in place of the index
            messages.put(repr(error))

    threading.Thread(target=run, daemon=True).start()
    while True:
        try:
            message = messages.get(timeout=STALL_SECONDS)
        except queue.Empty:
            return f"no answer for {STALL_SECONDS:g} seconds"
        if isinstance(message, str):
            return message
        if isinstance(message, downloader.ErrorMessage):
            return " ".join(str(message.message).split())
        if isinstance(message, downloader.ProgressMessage):
            progress(f"Downloading {package.title}", int(message.progress), 100)


def obtain(name: str, progress: Progress = quiet) -> Path:
    """Find a resource, or else download it. It is installed only once it is whole."""
    place = find(name)
    if place:
        return place
    package = PACKAGES[name]
    progress(f"Downloading {package.title}", 0, 100)
    with tempfile.TemporaryDirectory(prefix="wsd-tui-", ignore_cleanup_errors=True) as folder:
        problem = _download(package, folder, progress)
        if not problem:
            install_from(Path(folder), progress)
    place = find(name)
    if place:
        return place
    raise WsdError(
        f"{package.title} is not installed and could not be downloaded ({problem}); "
        f"with only package registries in reach, run {package.offline}"
    )


def _install_command(extra: str) -> str:
    return f"`pip install {_EXTRAS[extra]}`"


def require(extra: str) -> None:
    """Refuse unless an optional extra is installed."""
    if not find_spec(_EXTRAS[extra]):
        raise WsdError(f"this needs the {_EXTRAS[extra]} package; run {_install_command(extra)}")


def inventory() -> list[Finding]:
    """What is installed and where, with the remedy for what is not."""
    findings = []
    for name, package in PACKAGES.items():
        place = find(name)
        remedy = f"run `wsd-tui setup`, or without access to NLTK's site {package.offline}"
        findings.append(Finding(name, str(place), "") if place else Finding(name, "", remedy))
    for extra, module in _EXTRAS.items():
        spec = find_spec(module)
        where = str(Path(spec.origin).parent) if spec and spec.origin else ""
        findings.append(Finding(extra, where, "" if where else f"optional: {_install_command(extra)}"))
    return findings
