"""Adding sentences from a wiki."""

from collections.abc import Sequence

from wsd_tui.corpus import mediawiki
from wsd_tui.corpus.add import add
from wsd_tui.corpus.new_items import Added
from wsd_tui.domain import Passage, Word, WsdError, counted
from wsd_tui.formats import Reading
from wsd_tui.workspace import Workspace


def harvest(space: Workspace, words: Sequence[Word], site: str | None, pages: int, contact: str) -> Added:
    """If a request fails, the pages before it are added all the same."""
    if not words:
        raise WsdError("name the lemmas to send to the site, as in `wsd-tui harvest bank.n`")
    language, caller, notes = space.settings.language, mediawiki.Caller(contact, space.progress), []
    found: dict[tuple[str, str], Passage] = {}  # a page may be found for several lemmas
    try:
        for word in words:
            for passage in mediawiki.harvest(word, language, caller, site=site, pages=pages):
                found[passage.origin, passage.text] = passage
    except WsdError as error:
        if not found:
            raise
        notes.append(f"Stopped after {counted(len({origin for origin, _ in found}), 'page')}, which are kept: {error}")
    if caller.was_slowed:
        notes.append("Wikimedia answers 20 times as often if it is told whom to write to: give --contact EMAIL.")
    added = add(space, list(found.values()), Reading(language), lemmas=words)
    added.notes += notes
    return added
