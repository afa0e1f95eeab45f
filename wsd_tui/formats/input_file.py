"""Opening a file or standard input as text whose start can be looked at before it is read."""

import codecs
import gzip
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from wsd_tui.domain import WsdError
from wsd_tui.formats.reading import MAX_LINE, MAX_UNPACKED, Reading, Unreadable

_START = 1 << 20


class _Rewound(io.RawIOBase):
    """A stream with its start in hand, since a pipe cannot be rewound."""

    def __init__(self, rest: Any) -> None:
        self.start: bytes = rest.read(_START)
        self._parts = io.BytesIO(self.start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        start, rest = self._parts
        return start.readinto(buffer) or (len(self.start) == _START and int(rest.readinto(buffer)))


class InputFile:
    """One input, unpacked if it was gzipped."""

    def __init__(self, stream: Any, path: Path | None, reading: Reading) -> None:
        self.path = path
        self.name = str(path).encode(errors="replace").decode() if path else "stdin"
        self.suffix = Path(self.name.lower().removesuffix(".gz")).suffix
        self.reading = reading
        if path and path.is_file():
            reading.saved[self.name] = path.stat().st_mtime
        self._raw = _Rewound(stream)
        if self._raw.start.startswith(b"\x1f\x8b"):
            with suppress(EOFError):
                if gzip.GzipFile(fileobj=io.BytesIO(self._raw.start)).seek(MAX_UNPACKED) == MAX_UNPACKED:
                    raise self.too_large()
            self._raw = _Rewound(gzip.GzipFile(fileobj=io.BufferedReader(self._raw)))
        self.continues = len(self._raw.start) == _START  # past the head
        self.zipped = self._raw.start.startswith(b"PK\x03\x04")
        self.is_pdf = self._raw.start.lstrip().startswith(b"%PDF-")

    def too_large(self, limit: int = MAX_UNPACKED) -> Unreadable:
        return Unreadable(
            f"{self.name}: holds over {limit >> 20} MB, the limit for its format; "
            "split it, or give it unpacked as text, CSV or JSON Lines"
        )

    def too_deep(self) -> Unreadable:
        return Unreadable(f"{self.name}: its parts are nested too deep; flatten it, or save it as plain text")

    def not_text(self) -> Unreadable:
        return Unreadable(
            f"{self.name}: a binary file, such as a picture, RTF, or an old or locked Word document; "
            "save its text as docx or plain text"
        )

    @cached_property
    def _encoding(self) -> str:
        """The start decides. If it shows no encoding, as plain ASCII does not, the file is taken to be UTF-8."""
        if self.reading.encoding:
            return self.reading.encoding
        import chardet

        start = self._raw.start
        # XML and HTML may declare any encoding. Other files have one that is in use today.
        declares = start.lstrip().startswith(b"<") and re.search(rb"(?i)(?:encoding|charset)\s*=", start[:4096])
        era = chardet.EncodingEra.ALL if declares else chardet.EncodingEra.MODERN_WEB
        guesses = chardet.detect_all(
            start, ignore_threshold=True, encoding_era=era, max_bytes=_START, prefer_superset=True
        )
        # A few accents fit several code pages, so the one that reads as the project's language is preferred.
        best = max(guesses, key=lambda guess: guess["confidence"] + 0.1 * (guess["language"] == self.reading.language))
        return "utf-8" if start.isascii() and b"\0" not in start else best["encoding"] or "utf-8"

    @cached_property
    def head(self) -> str:
        """The start of the text, to recognise the format by."""
        return codecs.decode(self._raw.start, self._encoding, "ignore").lstrip("\ufeff")

    def recognise(self, layout: str) -> None:
        encoding = "" if self.zipped or self.is_pdf else f", {self._encoding}"
        self.reading.recognised[self.name] = layout + encoding

    def lines(self) -> Iterator[str]:
        """The lines with their ends. Only CR and LF end one."""
        stream = io.TextIOWrapper(io.BufferedReader(self._raw, 1 << 16), self._encoding, newline="")
        number = 0
        try:
            for number, line in enumerate(iter(partial(stream.readline, MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise WsdError(f"{self.name}:{number}: over {MAX_LINE:,} characters in a line; split it")
                yield line if number > 1 else line.lstrip("\ufeff")
        except UnicodeDecodeError as error:
            raise self._undecodable(error, number) from None

    def data(self, limit: int = MAX_UNPACKED) -> bytes:
        """All of the bytes, for formats that cannot be read piece by piece."""
        if self.path and self.path.stat().st_size > limit:
            raise self.too_large(limit)
        data = io.BufferedReader(self._raw).read(limit + 1)
        if len(data) > limit:
            raise self.too_large(limit)
        return data

    @cached_property
    def archive(self) -> tuple[io.BytesIO, dict[str, int]]:
        """A zipped file's bytes, and the size of each of its parts when unpacked."""
        data = io.BytesIO(self.data())
        try:
            sizes = {part.filename: part.file_size for part in zipfile.ZipFile(data).infolist()}
        except zipfile.BadZipFile, ValueError, NotImplementedError:
            raise Unreadable(f"{self.name}: the file is damaged; open it and save it again") from None
        if sum(sizes.values()) > MAX_UNPACKED:
            raise self.too_large()
        return data, sizes

    def text(self, limit: int = MAX_UNPACKED) -> str:
        """The whole text, with each line ended by a line feed."""
        try:
            text = self.data(limit).decode(self._encoding).lstrip("\ufeff")
        except UnicodeDecodeError as error:
            raise self._undecodable(error, 0) from None
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def _undecodable(self, error: UnicodeDecodeError, lines_read: int) -> WsdError:
        line = lines_read + error.object[: error.start].count(b"\n") + 1
        return WsdError(f"{self.name}:{line}: not {self._encoding}; name its --encoding, or save it as UTF-8")


@contextmanager
def opened(path: str | Path, reading: Reading) -> Iterator[InputFile]:
    """A file, or standard input for "-". Faults of the disk or the archive become refusals."""
    file = None if str(path) == "-" else Path(path)
    try:
        with file.open("rb") if file else nullcontext(sys.stdin.buffer) as stream:
            yield InputFile(stream, file, reading)
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise WsdError(f"{path}: the gzip data is damaged or cut short; copy or pack it again") from None
    except OSError as error:
        raise WsdError(f"{path}: {error.strerror or error}; check the name and its permissions") from None
