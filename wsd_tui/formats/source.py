"""Opening a file or standard input as text whose start can be looked at before it is read."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from wsd_tui.domain import WsdError
from wsd_tui.formats.reading import MAX_LINE, MAX_UNPACKED, Reading, Unreadable

_START = 1 << 20
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
# A few accents cannot tell the Latin alphabet's code pages apart, so the project's language names one.
_LATIN = dict.fromkeys(("cs", "hbs", "hu", "pl", "ro", "sk", "sl", "sq"), "cp1250") | {"tr": "cp1254"}
_LATIN |= dict.fromkeys(("et", "lt", "lv"), "cp1257")
_CODE_PAGES = ("cp1251", "koi8-r", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949")
_GARBLED = re.compile("Ã[¤¶¼Ÿ©¨§¡³]|â€[™œž“”]")  # UTF-8's accents and quotation marks, read as a code page
_RESAVE = "save it as UTF-8"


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


class Source:
    """One input, unpacked if it was gzipped."""

    def __init__(self, stream: Any, path: Path | None, reading: Reading) -> None:
        self.path = path
        self.name = str(path).encode(errors="replace").decode() if path else "stdin"
        self.suffix = Path(self.name.lower().removesuffix(".gz")).suffix
        self.reading = reading
        self._raw = _Rewound(stream)
        if self._raw.start.startswith(b"\x1f\x8b"):
            with suppress(EOFError):
                if gzip.GzipFile(fileobj=io.BytesIO(self._raw.start)).seek(MAX_UNPACKED) == MAX_UNPACKED:
                    raise self.too_large()
            self._raw = _Rewound(gzip.GzipFile(fileobj=io.BufferedReader(self._raw)))
        self.continues = len(self._raw.start) == _START  # past the head
        self.zipped = self._raw.start.startswith(b"PK\x03\x04")

    def too_large(self) -> WsdError:
        return WsdError(
            f"{self.name}: holds over {MAX_UNPACKED >> 20} MB, the limit for its format; "
            "split it, or give it unpacked as text, CSV or JSON Lines"
        )

    def not_text(self) -> Unreadable:
        return Unreadable(f"{self.name}: a Word, RTF, PDF or other binary file; save it as plain text (UTF-8)")

    @cached_property
    def _encoding(self) -> str:
        """The start decides. If it shows no encoding, as plain ASCII does not, the file is taken to be UTF-8."""
        import chardet

        known = (*_UNICODE, _LATIN.get(self.reading.language, "cp1252"), *_CODE_PAGES)
        found = chardet.detect(self._raw.start, max_bytes=_START, include_encodings=known, no_match_encoding=None)
        return found["encoding"] if found["encoding"] not in (None, "ascii") else "utf-8"

    @cached_property
    def head(self) -> str:
        """The start of the text, to recognise the format by."""
        head = codecs.decode(self._raw.start, self._encoding, "ignore").lstrip("\ufeff")
        if self._encoding not in _UNICODE and _GARBLED.search(head):
            raise Unreadable(f"{self.name}: is UTF-8 mixed with another encoding; {_RESAVE}")
        return head

    def recognise(self, layout: str) -> None:
        encoding = "" if self.zipped else f", {self._encoding}"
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

    def data(self) -> bytes:
        """All of the bytes, for formats that cannot be read piece by piece."""
        if self.path and self.path.stat().st_size > MAX_UNPACKED:
            raise self.too_large()
        data = io.BufferedReader(self._raw).read(MAX_UNPACKED + 1)
        if len(data) > MAX_UNPACKED:
            raise self.too_large()
        return data

    def text(self) -> str:
        try:
            return self.data().decode(self._encoding).lstrip("\ufeff")
        except UnicodeDecodeError as error:
            raise self._undecodable(error, 0) from None

    def _undecodable(self, error: UnicodeDecodeError, lines_read: int) -> WsdError:
        line = lines_read + error.object[: error.start].count(b"\n") + 1
        return WsdError(f"{self.name}:{line}: not {self._encoding} like the lines before; {_RESAVE}")


@contextmanager
def opened(path: str | Path, reading: Reading) -> Iterator[Source]:
    """A file, or standard input for "-". Faults of the disk or the archive become refusals."""
    file = None if str(path) == "-" else Path(path)
    try:
        with file.open("rb") if file else nullcontext(sys.stdin.buffer) as stream:
            yield Source(stream, file, reading)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise WsdError(f"{path}: the gzip data is damaged or cut short; copy or pack it again") from None
    except OSError as error:
        raise WsdError(f"{path}: {error.strerror or error}; check the name and its permissions") from None
