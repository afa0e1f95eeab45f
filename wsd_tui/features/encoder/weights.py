"""Which encoder a project uses, and where its files come from."""

import hashlib
import io
import json
import os
import threading
from pathlib import Path
from typing import Any, NamedTuple, Self

from wsd_tui.domain import EncoderUnavailable, Progress, WsdError, quiet
from wsd_tui.settings import Settings

FILES = ("config.json", "tokenizer.json", "model.safetensors")
FAMILIES = ("bert", "mpnet", "roberta", "xlm-roberta")
_DAY = 86_400  # seconds
_CONTENT = "sha256:"


class Choice(NamedTuple):
    name: str  # "none", a hub id or a folder
    revision: str  # a commit on the hub, or the hash of a folder's files
    layer: int
    training: str = ""  # the name of what wsd-tui ships to go with it; see shipped.py

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.encoder, settings.encoder_revision, settings.encoder_layer, settings.encoder_training)

    def settings(self) -> dict[str, Any]:
        return dict(zip(("encoder", "encoder_revision", "encoder_layer", "encoder_training"), self, strict=True))

    @property
    def for_senses(self) -> bool:
        """Whether its vectors were trained to match those of senses."""
        return self.training == ENGLISH.training and self.name != NONE.name

    def __str__(self) -> str:
        if self.for_senses:
            return f"{self.name}, trained for senses"
        return f"fast ({self.name})" if identity(self) == identity(FAST) else self.name


NONE = Choice("none", "", 0)
FAST = Choice("sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130", 4)
ENGLISH = FAST._replace(layer=12, training="english-1")
MULTILINGUAL = Choice("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089", 10, "multilingual-1")
TRAINED = ENGLISH, MULTILINGUAL
_COPIES = {
    "sha256:4c9ab60643dce1f724ad13593bda37fae7e5b0ac": ENGLISH,
    "sha256:58858f085777661ea0a94e0ffdcb34bee2296b57": MULTILINGUAL,
}


def choose_encoder(spec: str, language: str) -> Choice:
    """Settle "auto", "fast", "fast:FOLDER", "none", a hub id or a folder. Only an unfamiliar id needs the network."""
    kind, _, place = spec.partition(":")
    chosen = _named(place or ENGLISH.name) if kind == "fast" else _named(spec, language)
    if kind == "fast" and not chosen.for_senses:
        raise WsdError(f"{place}: is no copy of {FAST.name}; give --encoder fast alone, or that model's folder")
    if chosen.for_senses and (kind == "fast" or language != "en"):
        return FAST._replace(name=chosen.name, revision=chosen.revision)
    return chosen


def _named(spec: str, language: str = "en") -> Choice:
    if spec == "auto":
        return ENGLISH if language == "en" else MULTILINGUAL
    for known in (NONE, ENGLISH, MULTILINGUAL):
        if spec == known.name:
            return known
    folder = Path(spec).expanduser()
    if folder.is_dir():
        name, revision = str(folder.resolve()), _content(folder)
    elif folder.exists() or folder.is_absolute() or spec.startswith(".") or spec.count("/") > 1:
        raise WsdError(f"{spec}: no such folder; give --encoder auto, fast, none, a hub id or a model's folder")
    else:
        folder = _from_hub(spec, None, FILES[0]).parent
        name, revision = spec, folder.name
        read_config(folder, name)
        for file in FILES[1:]:
            _from_hub(name, revision, file, look_only=True)
    if revision in _COPIES:
        return _COPIES[revision]._replace(name=name, revision=revision)
    # The very last layers serve the model's own training task more than the word.
    return Choice(name, revision, max(1, round(0.8 * read_config(folder, name)["num_hidden_layers"])))


def identity(choice: Choice) -> tuple[object, ...]:
    """What decides an encoder's vectors: a copy in a folder is the same as its original on the hub."""
    return _COPIES.get(choice.revision, choice).revision, choice.layer, *filter(None, [choice.training])


def check_unchanged(choice: Choice) -> None:
    if choice.revision.startswith(_CONTENT) and _content(Path(choice.name)) != choice.revision:
        raise EncoderUnavailable(
            f"{choice.name}: the encoder has changed since the project was made; put the earlier files back"
        )


def fetch(choice: Choice, download: bool, progress: Progress) -> Path:
    """The folder that holds the encoder's FILES."""
    if choice.revision.startswith(_CONTENT):
        return Path(choice.name)
    paths = [_from_hub(choice.name, choice.revision or None, name, download, progress) for name in FILES]
    return paths[0].parent


def read_config(folder: Path, name: str) -> dict[str, Any]:
    try:
        config = dict(json.loads((folder / FILES[0]).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise EncoderUnavailable(f"{name}: cannot read {FILES[0]} ({error}); fetch the model again") from None
    plain = config.get("position_embedding_type", "absolute") == "absolute"
    usual = config.get("hidden_act") == "gelu" and "num_hidden_layers" in config
    if config.get("model_type") not in FAMILIES or not (plain and usual):
        raise EncoderUnavailable(
            f"{name}: this kind of model cannot be run; use a standard {', '.join(FAMILIES)} encoder"
        )
    return config


def _content(folder: Path) -> str:
    total = hashlib.sha256()
    for name in FILES:
        try:
            with (folder / name).open("rb") as stream:
                total.update(hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise EncoderUnavailable(
                f"{folder / name}: {error.strerror}; an encoder's folder must hold {', '.join(FILES)}"
            ) from None
    return _CONTENT + total.hexdigest()[:40]


def _from_hub(
    name: str,
    revision: str | None,
    file: str,
    download: bool = True,
    progress: Progress = quiet,
    *,
    look_only: bool = False,
) -> Path:
    """With `look_only`, a file that is not here is asked about and not fetched."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
    from tqdm import tqdm

    # People set a huge timeout to mean "never", and the client's sockets overflow on more than 24 days.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _DAY)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _DAY)
    base: Any = tqdm

    class Bar(base):  # type: ignore[misc]
        """Passes a download's progress on, since tqdm itself would write over the screen."""

        _lock = threading.RLock()  # tqdm's own starts a process, which fails inside a running app
        monitor_interval = 0

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False, "position": 0})

        def display(self, *_: object, **__: object) -> None:
            if file == FILES[-1] and self.total:
                progress("Downloading the encoder (MB)", int(self.n) >> 20, int(self.total) >> 20)

    try:
        path = try_to_load_from_cache(name, file, revision=revision)
        if isinstance(path, str):
            return Path(path)
        if look_only:
            get_hf_file_metadata(hf_hub_url(name, file, revision=revision), timeout=constants.HF_HUB_ETAG_TIMEOUT)
            return Path(file)
        if download:
            return Path(hf_hub_download(name, file, revision=revision, tqdm_class=Bar))
        reason = "it has not been downloaded yet"
    except Exception as error:  # the hub's client lets through the errors of every library below it
        reason = _reason(error, file)
    raise EncoderUnavailable(
        f"cannot get the encoder {name}: {reason}; try again, or use --encoder FOLDER or --encoder none"
    )


def _reason(error: Exception, file: str) -> str:
    for each in (error, error.__cause__):
        status = getattr(getattr(each, "response", None), "status_code", None)
        if status == 404 and file != FILES[0]:
            return f"it has no {file}, and wsd-tui needs {', '.join(FILES)}"
        if status:
            return f"the Hugging Face hub answered {status} for {file}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if type(error).__name__ == "HFValidationError":
        return "that is neither a folder nor a hub id"
    # By name, since the hub's client has changed its HTTP library more than once.
    kinds = {kind.__name__ for each in (error, error.__cause__) for kind in type(each).__mro__}
    if kinds & {"TransportError", "ConnectionError", "TimeoutError", "LocalEntryNotFoundError", "OfflineModeIsEnabled"}:
        return "the Hugging Face hub cannot be reached"
    return f"{type(error).__name__} in the download ({' '.join(str(error).split())[:200]})"
