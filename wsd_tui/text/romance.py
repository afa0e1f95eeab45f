"""The small words of the Romance languages, in which a form of a verb is often a noun or a preposition too."""

from collections.abc import Sequence

from wsd_tui.text.spelling import word_set

# Articles, possessives and prepositions: no finite verb follows them.
_BEFORE_NOUNS = {
    "es": "el un una unos unas su sus mi mis tu tus cada otra otro del al de en por con sin a gran primera este ese",
    "fr": "un une des du de d' au aux sa son ses ma mon mes notre votre ce cet cette ces chaque par sans à",
    "it": "il i un uno una del dello della dei degli delle al allo alla ai agli alle dal dalla dai dalle nel nello "
    "nella nei negli nelle sul sulla sui sulle dell' all' nell' dall' sull' un' di da in a per con suo sua ogni",
    "pt": "um uma uns umas do da dos das no na nas ao aos pelo pela seu sua seus suas de em por com sem cada",
    "ca": "un una uns unes del dels al als pel de d' per amb sense cada seu seva",
}
# These are articles, unless they are the object of a verb, as in "il la porte".
_ALSO_PRONOUNS = {
    "es": "la las los",
    "fr": "le la les l' leur",
    "it": "lo la le gli l'",
    "pt": "o a os as",
    "ca": "el la els les l'",
}
_BEFORE_PRONOUNS = word_set("""
    yo tú él ella no se me te nos quien  je tu il elle on nous vous ils elles ne qui
    io lui lei non ce ve chi  eu ele ela não quem  jo ell
""")
# Each is also a form of some verb, but hardly ever is that meant.
_LINKS = {
    "es": "entre para sobre como bajo cerca contra hacia salvo nada solo tanto mientras durante mediante "
    "uno esta estas esto",
    "fr": "entre contre outre durant pendant mais sous plus puis car lui tout",
    "it": "fino entro sopra verso contro subito quanto come dopo molto solo anche circa",
    "pt": "entre para sobre como cerca contra nada tanto durante pelas pelos",
    "ca": "entre sobre com contra durant cap",
}
_SETS = {language: (word_set(words), word_set(_ALSO_PRONOUNS[language])) for language, words in _BEFORE_NOUNS.items()}


def function_words(language: str) -> frozenset[str]:
    return word_set(" ".join(table.get(language, "") for table in (_BEFORE_NOUNS, _ALSO_PRONOUNS, _LINKS)))


def noun_expected(words: Sequence[str], index: int, language: str) -> bool:
    """Whether the folded units before an index lead up to a noun."""
    if language not in _SETS:
        return False
    certain, doubtful = _SETS[language]
    earlier, previous = ["", "", *" ".join(words[max(index - 3, 0) : index]).replace(" '", "'").split()][-2:]
    return previous in certain or (previous in doubtful and earlier not in _BEFORE_PRONOUNS)
