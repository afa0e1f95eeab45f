"""Tagging many files on a Dask cluster whose machines see the same folders.

Each file's result is kept in a part of its own, so a lost worker or a restart costs only unfinished files.
"""

import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from wsd_tui.domain import Record, WsdError, digest
from wsd_tui.files import replacing
from wsd_tui.formats import files_in
from wsd_tui.formats.reading import Unreadable
from wsd_tui.resources import installation
from wsd_tui.tagging.tagger import TaggedRow, Tagger, open_tagger

_of_thread = threading.local()  # a worker has several, and a tagger serves one at a time


def _state(folder: Path, tagger: Tagger) -> str:
    store = tagger.space.store
    if store.folder is None:  # an exported tagger, whose events get new ids whenever it is loaded
        return digest(tagger.models.stamp, installation.stamp(folder))
    return digest(tagger.models.stamp, store.folder, *sorted(event.id for event in store.journal.events()))


def _tagger_in_state(folder: Path, state: str) -> Tagger:
    known: dict[str, Tagger] = vars(_of_thread)
    if state not in known:
        tagger = open_tagger(folder, processes=1)
        if _state(folder, tagger) != state:
            raise WsdError(f"{folder}: changed during the run; tag with a model from `export --model`, which cannot")
        known.clear()
        known[state] = tagger
    return known[state]


def _tag_file(folder: Path, state: str, path: Path, shown: str, listed: bool, part: Path, options: Any) -> None:
    """A part has a line for each row, and then one for each note on what was left out."""
    tagger = _tagger_in_state(folder, state)
    tagger.left_out.clear()
    with replacing(part) as stream:
        try:
            for record, prediction in tagger.stream(path, **options):
                origin = record.item.origin.replace(str(path), shown, 1)
                row = Record(msgspec.structs.replace(record.item, origin=origin)), prediction
                stream.write(msgspec.json.encode(row) + b"\n")
        except Unreadable as error:
            if listed:  # one process passes over such a file only in a folder
                raise
            tagger.left_out.append(str(error))
        stream.writelines(msgspec.json.encode(note.replace(str(path), shown, 1)) + b"\n" for note in tagger.left_out)


def tag_on_cluster(
    address: str, folder: Path, tagger: Tagger, paths: Sequence[Path], parts: Path, **options: Any
) -> Iterator[TaggedRow]:
    """The rows and the notes that `tagger.stream` would give, in the same order."""
    installation.require("dask")
    from distributed import Client, KilledWorker, as_completed

    if Path("-") in paths:
        raise WsdError("a cluster cannot read standard input; name files or folders")
    state, jobs = _state(folder, tagger), []
    own = parts.resolve() / digest(folder, options.get("output"), *paths)  # other runs may write beside this one
    for path in (file for each in paths for file in files_in(each, options.get("output"))):
        name = digest(state, path, path.resolve(), installation.stamp(path), sorted(options.items()))
        jobs.append((path, own / name))
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise WsdError(f"{address}: no Dask scheduler answers there; check the address") from error
    with client:
        futures = [
            client.submit(
                _tag_file, folder.resolve(), state, path.resolve(), str(path), path in paths, part, options, pure=False
            )
            for path, part in dict(jobs).items()
            if not part.exists()
        ]
        for done, future in enumerate(as_completed(futures), 1):
            try:
                future.result()
            except KilledWorker:
                raise WsdError("workers keep dying on one file; give them more memory, and run this again") from None
            tagger.space.progress("Tagging files", done, len(futures))
    decode = msgspec.json.Decoder(TaggedRow | str).decode
    for _, part in jobs:
        with part.open("rb") as stream:
            for line in map(decode, stream):
                if isinstance(line, str):
                    tagger.left_out.append(line)
                else:
                    yield line
    with suppress(OSError):
        shutil.rmtree(own)
        parts.rmdir()
