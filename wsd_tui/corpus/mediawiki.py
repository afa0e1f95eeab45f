"""Sentences from Wikipedia or another MediaWiki site, through its Action API."""

import re
import time
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException, IncompleteRead
from importlib.metadata import version
from math import inf
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec
from msgspec import Struct, field

from wsd_tui.corpus import wiki_text
from wsd_tui.domain import Passage, Progress, Word, WsdError, quiet
from wsd_tui.formats.documents.paragraphs import with_neighbours
from wsd_tui.text.languages import wikipedia_of
from wsd_tui.text.sentences import split

TRIES = 5
PAUSE = 5  # seconds; what the API's manual asks for when the site names none
LONGEST_PAUSE = 120
TIMEOUT = 30
MAX_BYTES = 10_000_000
BATCH = 50
ANONYMOUS_RATE, NAMED_RATE = 10, 200  # requests a minute that Wikimedia allows without and with a contact

_WIKIMEDIA = re.compile(
    r"(^|\.)(wik(ipedia|tionary|isource|ibooks|inews|iquote|iversity|ivoyage|imedia)|mediawiki)\.org$"
)
_GONE = ("missingtitle", "nosuchpageid")


class _Page(Struct):
    pageid: int = 0
    fullurl: str = ""
    missing: bool = False
    extract: str | None = None
    text: str = ""


class _Query(Struct):
    search: list[_Page] = []
    pages: list[_Page] = []


class _Error(Struct):
    code: str = ""
    info: str = ""


class _Reply(Struct):
    error: _Error | None = None
    query: _Query | None = None
    parse: _Page | None = None
    more: dict[str, str | int] = field(name="continue", default_factory=dict)


class _NoApi(WsdError):
    """Something answered, but not as the API does."""


class _SameHost(HTTPRedirectHandler):
    """The lemma goes only to the site that the user named."""

    def redirect_request(self, req: Request, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Any:
        old, new = urlsplit(req.full_url), urlsplit(newurl)
        if new.hostname != old.hostname or new.scheme not in (old.scheme, "https"):
            fp.close()
            raise WsdError(f"{old.netloc} redirects to {newurl.partition('?')[0]!r}; give that as the site")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


class Caller:
    """Who is asking, which decides how often Wikimedia's sites may be asked."""

    def __init__(self, contact: str = "", progress: Progress = quiet) -> None:
        contact = contact.strip()
        if contact and not re.fullmatch(r"(?=[ -~]+$)[^()]*(\S@\S|https?://\S|User:\S)[^()]*", contact):
            raise WsdError(f"{contact!r} is no contact; give an e-mail address or a web address, in ASCII")
        about = contact or "gathers example sentences for word sense annotation"
        self.agent, self.progress = f"wsd-tui/{version('wsd-tui')} ({about})", progress
        self.was_slowed = False
        self._named, self._last = bool(contact), -inf

    def wait_turn(self, api: str) -> None:
        if _WIKIMEDIA.search(urlsplit(api).hostname or ""):
            pause = self._last + 60 / (NAMED_RATE if self._named else ANONYMOUS_RATE) - time.monotonic()
            if pause > 0 and not self._named:
                self.was_slowed = True
                self.progress(
                    f"Wikimedia allows {ANONYMOUS_RATE} requests a minute without --contact; waiting", 0, None
                )
            time.sleep(max(pause, 0))
            self._last = time.monotonic()


def harvest(word: Word, language: str, caller: Caller, *, site: str | None = None, pages: int) -> Iterator[Passage]:
    """Every sentence of the first pages that a search for the lemma finds. Only that and the contact are sent."""
    caller.progress(f"Searching for {word.lemma}", 0, None)
    *guesses, last = _addresses(site, language)
    for api in guesses:
        try:
            ids = _search(api, word.lemma, pages, caller)
            break
        except _NoApi:
            continue
    else:
        api, ids = last, _search(last, word.lemma, pages, caller)
    for done, id in enumerate(ids, 1):
        origin, paragraphs = _page(api, id, caller)
        for paragraph in paragraphs:
            yield from with_neighbours(Passage(text, origin=origin) for text in split(paragraph, language))
        caller.progress(f"Reading pages with {word.lemma}", done, len(ids))


def _addresses(site: str | None, language: str) -> list[str]:
    """Where the site's api.php may be, the likeliest first."""
    if not site:
        return [f"https://{wikipedia_of(language)}.wikipedia.org/w/api.php"]
    try:
        parts = urlsplit(site.strip() if "://" in site else f"https://{site.strip()}")
    except ValueError:
        parts = None
    if not parts or parts.scheme not in ("http", "https") or not parts.hostname:
        raise WsdError(f"'{site}' is no web address; give one such as https://en.wikipedia.org/w/api.php")
    path = quote(parts.path, "/%")
    folder = re.sub(r"/(index\.php.*|wiki/.+)?$", "", path)
    paths = [path] if path.endswith("/api.php") else [f"{folder}/w/api.php", f"{folder}/api.php"]
    return [f"{parts.scheme}://{parts.netloc}{path}" for path in paths]


def _search(api: str, lemma: str, pages: int, caller: Caller) -> list[int]:
    # Quoted, a phrase stays together and "-" or ":" is no operator. Bare, a word finds its inflections too.
    term = lemma if lemma.isalpha() else '"{}"'.format(re.sub(r'["\\]', " ", lemma))
    ids: dict[int, None] = {}
    more: dict[str, str | int] = {}
    while len(ids) < pages:
        limit = min(BATCH, pages - len(ids))
        search = {"list": "search", "srsearch": term, "srwhat": "text", "srprop": "", "srlimit": limit}
        reply = _ask(api, {"action": "query", **search, **more}, caller)
        new = {hit.pageid: None for hit in (reply.query or _Query()).search if hit.pageid not in ids}
        ids |= new
        if not (new and (more := reply.more)):
            break
    return list(ids)[:pages]


def _page(api: str, id: int, caller: Caller) -> tuple[str, list[str]]:
    """A page's address and paragraphs. The API gives only one whole extract a request."""
    query = {"prop": "extracts|info", "inprop": "url", "explaintext": 1, "exsectionformat": "wiki"}
    reply = _ask(api, {"action": "query", "pageids": id, **query}, caller)
    if not (reply.query and reply.query.pages) or (page := reply.query.pages[0]).missing:
        return "", []
    if page.extract is not None:
        return page.fullurl, wiki_text.of_extract(page.extract)
    parsed = _ask(api, {"action": "parse", "pageid": id, "prop": "text"}, caller).parse  # the site lacks TextExtracts
    return page.fullurl, wiki_text.of_html(parsed.text) if parsed else []


def _ask(api: str, parameters: dict[str, object], caller: Caller) -> _Reply:
    query = urlencode({**parameters, "format": "json", "formatversion": 2, "maxlag": 5})
    for attempt in range(1, TRIES + 1):
        caller.wait_turn(api)
        reply, retry_after = _get(api, query, caller.agent)
        error = reply.error
        if error is None or error.code in _GONE:
            return reply
        if error.code not in ("maxlag", "ratelimited") and not error.code.startswith("internal_api_error"):
            raise WsdError(f"{api}: the site refused ({error.code[:50]!r}: {error.info[:200]!r}); try another")
        pause = _seconds(retry_after)
        if attempt == TRIES or pause > LONGEST_PAUSE:
            break
        caller.progress(f"The site is busy; waiting {pause:.0f} s", attempt, TRIES)
        time.sleep(pause)
    raise WsdError(f"{api}: the site is too busy to answer; try again later")


def _seconds(retry_after: str) -> float:
    """Retry-After holds seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date else PAUSE


def _get(api: str, query: str, agent: str) -> tuple[_Reply, str]:
    """One request's reply and its Retry-After header."""
    deadline = time.monotonic() + 4 * TIMEOUT
    body = bytearray()
    try:
        request = Request(f"{api}?{query}", headers={"User-Agent": agent})
        with build_opener(_SameHost).open(request, timeout=TIMEOUT) as response:
            while block := response.read1(1 << 16):
                body += block
                if len(body) > MAX_BYTES or time.monotonic() > deadline:
                    raise WsdError(f"{api}: a reply is over {MAX_BYTES:,} bytes or too slow; try another site")
            return msgspec.json.decode(body, type=_Reply), response.headers.get("Retry-After", "")
    except HTTPError as error:
        error.close()
        if error.code in (429, 500, 502, 503, 504):
            return _Reply(_Error("ratelimited")), error.headers.get("Retry-After", "")
        kind = _NoApi if error.code == 404 else WsdError
        raise kind(f"{api}: answered with HTTP status {error.code}; give the address of a public api.php") from None
    except msgspec.DecodeError, UnicodeDecodeError:
        raise _NoApi(f"{api}: did not answer as MediaWiki does; give the address of the site's api.php") from None
    except ConnectionResetError, IncompleteRead:  # a server that fell over while it answered
        return _Reply(_Error("ratelimited")), ""
    except (OSError, HTTPException, ValueError) as error:
        raise WsdError(f"{api}: cannot be reached ({error!r}); check the address and the network") from None
