"""Adding sentences from a wiki."""

from collections.abc import Sequence

from wsd_tui.corpus import mediawiki
from wsd_tui.corpus.add import add
from wsd_tui.corpus.new_items import Added
from wsd_tui.domain import Passage, Word, WsdError
from wsd_tui.formats import Reading
from wsd_tui.workspace import Workspace


def harvest(space: Workspace, words: Sequence[Word], site: str | None, pages: int) -> Added:
    if not words:
        raise WsdError("name the lemmas to send to the site, as in `wsd-tui harvest bank.n`")
    language = space.settings.language
    found: dict[tuple[str, str], Passage] = {}  # a page may be found for several lemmas
    for word in words:
        for passage in mediawiki.harvest(word, language, site=site, pages=pages, progress=space.progress):
            found[passage.origin, passage.text] = passage
    return add(space, list(found.values()), Reading(language), lemmas=words)
