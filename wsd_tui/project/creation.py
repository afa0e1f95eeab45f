"""Making a project: every "auto" is settled here, once, and written down."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from wsd_tui import plugins, settings
from wsd_tui.annotation.senses import import_table
from wsd_tui.corpus.add import ReadOptions, add
from wsd_tui.domain import Progress, Sense, Word, WsdError
from wsd_tui.engine.presets import preset_named, preset_values, wants_semcor
from wsd_tui.features.encoder.weights import Choice, choose_encoder
from wsd_tui.files import FILE_NAME, GROUPS, PROJECT_PARTS, make_folder, replacing
from wsd_tui.formats import Reading, read_senses
from wsd_tui.lexicon.groups import resolve_groups
from wsd_tui.resources import installation
from wsd_tui.settings import Settings
from wsd_tui.text import languages
from wsd_tui.text.analysis import load_analyser
from wsd_tui.workspace import Workspace

LEXICONS = ("wn:", "germanet:")
SPACY_MODELS = {"en": "en_core_web_sm", "de": "de_core_news_sm"}


class Options(TypedDict, total=False):
    """What `init` takes. None stands for the default."""

    language: str | None
    senses: str | Path | None
    source: str | Path | None
    encoder: str | Path | None
    analyser: str | None
    preset: str | None
    audit_share: float | str | None
    precision: float | None
    relations: str | None
    learner: str | None
    adaptation: str | None
    strategy: str | None
    allocation: str | None
    threshold: float | None
    target_accuracy: float | None
    label_budget: int | None
    shared: bool | None
    overlap: int | None
    seed: int | None


def _given(options: Mapping[str, object]) -> dict[str, Any]:
    values = {name: str(value) if isinstance(value, Path) else value for name, value in options.items()}
    given = {name: value for name, value in values.items() if value not in (None, "auto")}
    if "language" in given:
        given["language"] = languages.standard(str(given["language"]))
    return given


def language_of(options: Mapping[str, object]) -> str:
    return str(_given(options).get("language", "en"))


def sense_file(options: Mapping[str, Any]) -> Path | None:
    name = str(options.get("senses") or "none")
    return None if name in ("none", "wordnet", "auto") or name.startswith(LEXICONS) else Path(name)


def source_file(options: Mapping[str, Any]) -> Path | None:
    name = str(options.get("source") or "none")
    return None if name in ("none", "semcor", "auto") else Path(name)


def _absolute(spec: str) -> str:
    """A plugin's argument that is a path must hold wherever the project is opened from."""
    name, _, argument = spec.partition(":")
    return f"{name}:{Path(argument).resolve()}" if argument and Path(argument).exists() else spec


def create(
    folder: Path, options: Options, reading: ReadOptions, group: str | None, annotator: str | None, progress: Progress
) -> tuple[Workspace, list[str]]:
    """Make a project, whole or not at all. Returns it, and what the person should know about it."""
    if group:
        options["shared"] = True
    with removed_on_failure(folder):
        how, path = Reading(language_of(options), **reading), sense_file(options)
        table = read_senses(path, how) if path else []
        chosen, notes = settle(options, table, progress)
        notes += [f"Left out: {each}" for each in how.left_out]
        lay_out(folder, chosen, group)
        if table and chosen.senses != "table":
            save_groups(folder, table)
        space = Workspace.open(folder, annotator, progress)
        if not space.has_lexicon:
            import_table(space, table, setup=True)
        elif table:
            notes += resolve_groups(table, space.lexicon)[1]
        else:
            space.lexicon.senses(Word("word"))  # a lexicon that cannot be opened is refused now
        source = source_file(options)
        if source:
            added = add(space, source, Reading(chosen.language), role="source")
            notes.append(f"The source is {source}: {added.added:,} examples.")
            notes += [f"Left out: {each}." for each in added.left_out]
    return space, notes


def settle(options: Options, table: list[Sense], progress: Progress) -> tuple[Settings, list[str]]:
    """The settings that some options come to, and what the person should know about them."""
    given, notes = _given(options), []
    language, name = language_of(options), given.get("preset", "default")
    preset = preset_named(name)
    if language not in SPACY_MODELS and not languages.dictionary_of(language):
        notes.append(f"In '{language}', a lemma is found only as it is written. `wsd-tui forms` adds other forms.")
    if sense_file(options):
        given["senses"] = "wordnet" if any(sense.members for sense in table) else "table"
    senses = given["senses"] = _absolute(given.get("senses", "wordnet" if language == "en" else "none"))
    if language != "en" and (senses == "wordnet" or given.get("source") == "semcor"):
        raise WsdError("WordNet and SemCor are English; give --senses FILE, none, wn:ID or germanet:FOLDER")
    given["source"] = "none" if source_file(options) else given.get("source")
    # Checked before any download, so that a mistyped value is refused at once.
    settings.checked({name: value for name, value in given.items() if value is not None}, "init")
    plugins.check("learners", given.get("learner", "default"))
    failure: list[str] = []

    def can_have(name: str) -> bool:
        try:
            return bool(installation.find(name) if failure else installation.obtain(name, progress))
        except WsdError as error:
            failure.append(str(error))
            return False

    if senses == "wordnet" or given["source"] == "semcor":
        try:
            installation.obtain("wordnet", progress)
        except WsdError as error:
            raise WsdError(f"{error}; or do without it: --senses FILE or --senses none") from None
    encoder = choose_encoder(given.get("encoder", "auto" if preset.uses_encoder else "none"), language)
    given |= encoder.settings()
    if given["source"] == "semcor":
        installation.obtain("semcor", progress)
    elif given["source"] is None:
        wanted = senses == "wordnet" and wants_semcor(name, given.get("learner", "default"), encoder)
        given["source"] = "semcor" if wanted and can_have("semcor") else "none"
        if wanted and given["source"] == "none":
            notes.append(f"The project starts from glosses alone. {failure[0]}")
    if "analyser" not in given:
        given["analyser"] = "plain"
        if preset.uses_syntax and find_spec("spacy") and find_spec(SPACY_MODELS.get(language, "spacy_none")):
            given["analyser"] = f"spacy:{SPACY_MODELS[language]}"
        elif language == "en" and (senses == "wordnet" or not preset.uses_encoder):
            given["analyser"] = "nltk" if can_have("tagger") else "plain"
            if given["analyser"] == "plain":
                notes.append("There are no part-of-speech tags without NLTK's tagger; see `wsd-tui doctor`.")
    analyser = given["analyser"] = _absolute(given["analyser"])
    load_analyser(analyser, language).analyse([""] if analyser.startswith("spacy") else [])  # refuses a missing model
    english = "wordnet" if language == "en" else "none"
    given["relations"] = _absolute(given.get("relations", senses if senses.startswith(LEXICONS) else english))
    given.setdefault("overlap", 50 if given.get("shared") else 0)
    return settings.checked(preset_values(name, analyser, language) | given, "init"), notes


def check_agree(options: Mapping[str, Any], space: Workspace) -> None:
    """Refuse options that say something else than an existing project does."""
    given = _given(options)
    if sense_file(options):
        given["senses"] = "wordnet" if space.groups else "table"
    if source_file(options):
        del given["source"]
    if "encoder" in given and given["encoder"] != space.settings.encoder:
        asked, own = choose_encoder(given.pop("encoder"), space.settings.language), Choice.of(space.settings)
        if asked.name != own.name or (own.training and not asked.training):
            raise WsdError(
                f"{space.folder}: the project's encoder is {own}, not {options['encoder']}; "
                "leave out --encoder, or change it with `wsd-tui encoder`"
            )
    for name, value in given.items():
        actual = getattr(space.settings, name)
        if (_absolute(value) if isinstance(value, str) else value) != actual:
            raise WsdError(
                f"{space.folder}: the project has {name} = {actual}, not {options.get(name)}; "
                f"leave out --{name.replace('_', '-')}, or make another project with --project"
            )


def encoder_settings(space: Workspace, spec: str) -> dict[str, Any]:
    """What changes with another encoder. SemCor comes and goes as it would for a new project."""
    old = space.settings
    if spec == "auto" and Path(old.encoder).is_absolute():
        spec = old.encoder  # someone who gave a folder may be unable to download
    encoder = choose_encoder(spec, old.language)
    before, now = (wants_semcor(old.preset, old.learner, each) for each in (Choice.of(old), encoder))
    if old.senses != "wordnet" or before == now or space.store.words("source"):
        return encoder.settings()
    if now:
        installation.obtain("semcor", space.progress)
    return encoder.settings() | {"source": "semcor" if now else "none"}


def check_free(folder: Path) -> None:
    if (folder / FILE_NAME).exists():
        raise WsdError(f"{folder}: there is a project here already; use it, or name another folder")
    if folder.exists() and not folder.is_dir():
        raise WsdError(f"{folder}: is a file; name a folder for the project")
    taken = [name for name in PROJECT_PARTS if (folder / name).exists()]
    if taken:
        raise WsdError(f"{folder}: a project would take over its '{taken[0]}'; name another folder")


@contextmanager
def removed_on_failure(folder: Path) -> Iterator[None]:
    """A project that is made in this block is taken away again if the block fails."""
    check_free(folder)
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    ignore = folder / ".gitignore"
    ignored = ignore.read_bytes() if ignore.exists() else None
    try:
        yield
    except BaseException:
        with suppress(OSError):
            for path in (folder / name for name in (*PROJECT_PARTS, FILE_NAME, ignore.name)):
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)
            if ignored is not None:
                ignore.write_bytes(ignored)
            for path in made:
                path.rmdir()
        raise


def lay_out(folder: Path, chosen: Settings, group: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if chosen.shared:
        _share(folder, group)
    with (folder / ".gitignore").open("a") as ignore:
        if ignore.tell():
            ignore.write("\n")
        ignore.write("/cache/\n.*.partial\n")
    settings.save(chosen, folder)
    for name in PROJECT_PARTS[:2]:
        make_folder(folder / name)


def _share(folder: Path, group: str | None) -> None:
    """The sticky bit lets everyone add files and nobody change another's."""
    if group is not None:
        try:
            shutil.chown(folder, group=group)
        except LookupError:
            raise WsdError(f"there is no Unix group '{group}'; `groups` lists yours") from None
    os.chmod(folder, 0o3770 if group else 0o1777)


def save_groups(folder: Path, table: list[Sense]) -> None:
    groups: defaultdict[str, list[Sense]] = defaultdict(list)
    for sense in table:
        groups[sense.lemma.lower()].append(sense)
    with replacing(folder / GROUPS) as stream:
        stream.write(msgspec.json.encode(groups))
