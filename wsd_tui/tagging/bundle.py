"""A tagger to ship: the models' weights and the settings that they need, without the project's sentences."""

import shutil
import uuid
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from wsd_tui.domain import Item, Progress, Sense, Word, WsdError, digest, quiet
from wsd_tui.engine.predicting import Tagging
from wsd_tui.files import keep_permissions, replacing, safe_name
from wsd_tui.resources import installation
from wsd_tui.settings import FORMAT, Settings
from wsd_tui.store.events import Forms
from wsd_tui.store.store import Store
from wsd_tui.tagging.model_data import Packed
from wsd_tui.workspace import Workspace, check_trusted

MANIFEST = "tagger.json"
PROBE = Item("The old bank near Köln raised its rates, und sie stellte die Möbel um.", ((8, 12),), "bank", "n")


class Shipped(Struct, frozen=True):
    word: Word
    checksum: int
    searched: bool  # it is looked for in raw text
    by_tag: bool
    added: list[str]
    removed: list[str]
    cased: bool = False  # as in a Forms event


class Manifest(Struct, frozen=True):
    settings: Settings
    probes: dict[str, str]  # feature spec: a hash of what it made of a fixed sentence
    words: list[Shipped]
    groups: dict[str, list[Sense]]
    trust: float = 1.0  # in the prior, for the lexicon's other words


def _probe(space: Workspace, spec: str) -> str:
    featuriser = space.featuriser
    return "" if featuriser.lacks(spec, PROBE) else digest(sorted(featuriser.explain(PROBE, [spec]).get(spec, ())))


def _manifest(folder: Path, files: Mapping[str, bytes] = {}) -> Manifest:
    try:
        return msgspec.json.decode(files.get(MANIFEST) or (folder / MANIFEST).read_bytes(), type=Manifest)
    except (OSError, ValueError) as error:
        raise WsdError(f"{folder}: no tagger that can be read ({error}); export one with `export --model`") from None


def _replaceable(folder: Path) -> bool:
    """Whether a folder holds a tagger and nothing else."""
    own = [safe_name(str(each.word)) for each in _manifest(folder).words] if (folder / MANIFEST).exists() else None
    return own is not None and {path.name for path in folder.iterdir()} <= {MANIFEST, *own}


def files_of(space: Workspace) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the files of a project's tagger."""
    searched, by_tag = space.words(), space.tagged_words()
    # An item may come with another part of speech, or none, and the project's labels may bear on it.
    relatives = (each for word in searched for each in (word.siblings() if not word.pos else [Word(word.lemma)]))
    words = list(dict.fromkeys([*searched, *relatives]))
    shipped, specs = [], set(space.settings.features)
    for done, word in enumerate(words):
        space.progress("Exporting models", done, len(words))
        packed = Packed.of(Tagging.of(space.engine.new_trainer(word)))
        specs.update(packed.specs)
        yield safe_name(str(word)), (content := msgspec.msgpack.encode(packed))
        added, removed = map(sorted, space.store.form_edits(word))
        shipped.append(Shipped(word, zlib.crc32(content), word in searched, word in by_tag, added, removed, True))
    probes = {spec: _probe(space, spec) for spec in sorted(specs)}
    settings = msgspec.structs.replace(space.settings, format=FORMAT)
    manifest = Manifest(settings, probes, shipped, dict(space.groups), space.engine.trust())
    yield MANIFEST, msgspec.json.format(msgspec.json.encode(manifest))


def export_model(space: Workspace, folder: Path, *, force: bool) -> None:
    taken = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
    if folder.resolve() == Path.cwd():
        raise WsdError(f"{folder}: is the current folder, which cannot be replaced; name another")
    if taken and not _replaceable(folder):
        raise WsdError(f"{folder}: holds something other than a tagger; name a new folder")
    if taken and not force:
        raise WsdError(f"{folder}: already exists; name a new folder, or replace its tagger with --force")
    folder = folder.resolve()
    unfinished = folder.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        for name, content in files_of(space):
            with replacing(unfinished / name) as stream:
                stream.write(content)
        keep_permissions(folder, unfinished)
        if taken:
            shutil.rmtree(folder)
        unfinished.replace(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


class Bundle:
    """An exported tagger, opened. It is refused if this machine would tag differently."""

    def __init__(self, folder: Path, progress: Progress, files: Mapping[str, bytes] = {}) -> None:
        """With `files`, the folder is not read."""
        manifest = _manifest(folder, files)
        chosen = manifest.settings
        if chosen.format > FORMAT:
            raise WsdError(f"{folder}: exported by a newer wsd-tui; upgrade wsd-tui")
        check_trusted(folder, chosen)
        self.space = space = Workspace(Store(None, chosen.seed), chosen, groups=manifest.groups, progress=progress)
        self.trust = manifest.trust
        self.folder, self._files, self._shipped = folder, files, {each.word: each for each in manifest.words}
        space.record(
            [Forms(word=w.word, added=tuple(w.added), removed=tuple(w.removed), cased=w.cased) for w in manifest.words]
        )
        for name in ("wordnet", "semcor"):
            if name in (chosen.senses, chosen.source):
                installation.obtain(name, progress)
        space.featuriser.load_encoder()
        for spec, expected in manifest.probes.items():
            if _probe(space, spec) != expected:
                raise WsdError(
                    f"{folder}: the feature '{spec}' with the analyser {chosen.analyser} gives other results here; "
                    "install the versions that it was exported with, or export it again"
                )

    def words(self) -> list[Word]:
        return [word for word, each in self._shipped.items() if each.searched]

    def by_tag(self) -> set[Word]:
        return {word for word, each in self._shipped.items() if each.by_tag}

    def tagging(self, word: Word) -> Tagging | None:
        if word not in self._shipped:
            return None
        return msgspec.msgpack.decode(self._model(word), type=Packed).tagging(self.space.settings.learner)

    def _model(self, word: Word) -> bytes:
        path = self.folder / safe_name(str(word))
        content = self._files.get(path.name) or (path.read_bytes() if path.is_file() else b"")
        if not content or zlib.crc32(content) != self._shipped[word].checksum:
            raise WsdError(f"{path}: the model of {word} is missing or damaged; copy the tagger again")
        return content

    def files(self) -> dict[str, bytes]:
        manifest = self._files.get(MANIFEST) or (self.folder / MANIFEST).read_bytes()
        return {MANIFEST: manifest} | {safe_name(str(word)): self._model(word) for word in self._shipped}

    def again(self) -> Callable[[], Bundle]:
        """What opens it in another process."""
        return partial(Bundle, self.folder.resolve(), quiet, self._files)
