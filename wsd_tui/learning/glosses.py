"""What a dictionary says about a sense, as items that an encoder can read."""

from wsd_tui.domain import Item, Sense, Word
from wsd_tui.text.finder import locate

_MOST_RELATED = 3
_MOST_EXAMPLES = 4


def definition(word: Word, sense: Sense) -> list[Item]:
    """The item "lemma, synonyms, hypernyms: gloss", or none if nothing is said about the sense."""
    related = [*sense.synonyms[:_MOST_RELATED], *sense.hypernyms[:_MOST_RELATED]]
    if not (sense.gloss or related):
        return []
    return [_headed(word, related, sense.gloss)]


def examples(word: Word, sense: Sense, language: str) -> list[Item]:
    """The sense's examples. A wordnet's may use a synonym, which is then the target; the word's own go first."""
    left = list(sense.examples)
    items = []
    for lemma in (word.lemma, *sense.synonyms):
        for text in list(left):
            uses = locate(Word(lemma, word.pos or sense.pos), text, language)
            if uses:
                items.append(Item(text, uses[0], *word))
                left.remove(text)
            if len(items) == _MOST_EXAMPLES:
                return items
    return (items + [_headed(word, [], text) for text in left])[:_MOST_EXAMPLES]


def _headed(word: Word, related: list[str], text: str) -> Item:
    return Item(f"{', '.join([word.lemma, *related])}: {text}", ((0, len(word.lemma)),), *word)
