"""Choosing which forms of a word count."""

from collections import Counter
from collections.abc import Sequence

from wsd_tui.corpus.add import add
from wsd_tui.domain import Word, WsdError, some
from wsd_tui.formats import Reading
from wsd_tui.store.events import Add, Forms
from wsd_tui.text.forms import form_of, typed_form
from wsd_tui.text.spelling import fold
from wsd_tui.workspace import Workspace


def forms(space: Workspace, word: Word) -> dict[str, int]:
    """The forms that count for a word, each with its uses in the pool."""
    hits = Counter(form_of(record.item) for record in space.store.items(word).records())
    return dict(hits.most_common()) | dict.fromkeys(sorted(space.finder([word]).forms(word) - {*hits}), 0)


def edit_forms(space: Workspace, word: Word, added: Sequence[str] = (), removed: Sequence[str] = ()) -> list[str]:
    """Labelled items stay. New forms are sought in the text that was added; returns notes on that."""
    added, removed = [*map(typed_form, added)], [*map(typed_form, removed)]
    if not all(added):
        raise WsdError("a form cannot be empty; give one such as 'banks'")
    known = forms(space, word).keys() | space.store.form_edits(word)[1]
    removed = [fold(form) if form not in known and fold(form) in known else form for form in removed]
    unknown = set(removed) - known
    if unknown:
        raise WsdError(f"{word} has no form {some(sorted(unknown))}; `wsd-tui forms {word}` lists them")
    space.record([Forms(word=word, added=tuple(added), removed=tuple(removed), cased=True)], setup=True)
    raw = [event for event in space.store.events(Add) if event.raw and added]
    paths = list(dict.fromkeys(path for event in raw for path in space.resolved(event.paths)))
    here = [path for path in paths if path.exists()]
    if here:
        for event in {(event.paths, event.lines, event.encoding): event for event in raw}.values():
            reading = Reading(space.settings.language, encoding=event.encoding, lines=event.lines)
            still_here = [path for path in space.resolved(event.paths) if path in here]
            if still_here:
                add(space, still_here, reading, lemmas=[word])
    if added and (not raw or here != paths or not all(event.paths for event in raw)):
        return ["Some of the text is no longer at hand: add it again to find the new forms in it."]
    return []
