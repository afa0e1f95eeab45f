"""Language codes, which each tool writes in its own way."""

from functools import cache

from wsd_tui.domain import WsdError

# simplemma has one dictionary for some languages that have several codes.
_DICTIONARIES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "sh": "hbs", "no": "nb", "fil": "tl"}
_WIKIPEDIAS = {"hbs": "sh", "nb": "no", "fil": "tl"}


def standard(code: str) -> str:
    """The code that a project stores: "de" for "de-AT", "deu" and "ger", and "zh" for "cmn"."""
    primary = code.strip().lower().replace("_", "-").partition("-")[0]
    if primary in ("en", "de") or dictionary_of(primary):
        return primary
    import langcodes

    if not langcodes.tag_is_valid(primary) or primary in ("und", "x"):
        raise WsdError(f"there is no language '{code}'; give an ISO 639 code, such as en, de, fr or zh")
    return langcodes.standardize_tag(primary, macro=True).partition("-")[0]


@cache
def dictionary_of(language: str) -> str | None:
    """The name of simplemma's dictionary of the language, if it has one."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    name = _DICTIONARIES.get(language, language)
    return name if name in SUPPORTED_LANGUAGES else None


def same_language(first: str, second: str) -> bool:
    try:
        codes = standard(first), standard(second)
    except WsdError:
        return False
    return len({_DICTIONARIES.get(code, code) for code in codes}) == 1


def wikipedia_of(code: str) -> str:
    """The first part of the address of the language's Wikipedia."""
    language = standard(code)
    return _WIKIPEDIAS.get(language, language)
