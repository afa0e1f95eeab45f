"""Open wordnets in WN-LMF, read through the `wn` package."""

import tempfile
from pathlib import Path
from typing import Any

from wsd_tui.domain import Progress, Word, WsdError, clean_lemma, part_of_speech
from wsd_tui.lexicon.index import Index, IndexRows
from wsd_tui.lexicon.network import LemmaEntry, Synset, rows
from wsd_tui.resources import installation
from wsd_tui.text.languages import same_language

_Element = dict[str, Any]
_RELATIONS = {"hypernym": "hypernym", "hyponym": "hyponym", "mero": "meronym", "holo": "holonym", "antonym": "antonym"}


def index(name: str, language: str, progress: Progress) -> Index:
    """The index of a file, or else of a lexicon in wn's database."""
    installation.require("wn")
    path = Path(name).expanduser().absolute()
    if path.is_file():
        source, stamp = str(path), installation.stamp(path)
    else:
        import wn

        database = wn.config.database_path
        source, stamp = f"wn:{name}", installation.stamp(database) if database.exists() else ""

    def build() -> IndexRows:
        import wn

        progress(f"Indexing {name}, once", 0, None)
        try:
            lexicons = _read(path) if path.is_file() else _installed(name)
        except (wn.Error, AssertionError, OSError) as error:
            raise WsdError(f"{name}: wn cannot read it ({error!r}); give a valid WN-LMF file") from None
        chosen = [each for each in lexicons if same_language(each["language"], language)]
        if not chosen:
            held = ", ".join(sorted({each["language"] for each in lexicons})) or "none"
            raise WsdError(f"{name}: has no lexicon in '{language}'; give --language as one of its own: {held}")
        return _rows(chosen)

    return Index(f"{source} ({language})", stamp, build)


def _read(path: Path) -> list[_Element]:
    from wn import lmf, project

    return [
        lexicon
        for package in project.iterpackages(path)  # which unpacks .gz, .xz and .tar files
        for lexicon in lmf.load(package.resource_file(), None)["lexicons"]
        if not lexicon.get("extends")
    ]


def _installed(name: str) -> list[_Element]:
    import wn

    wn.config.allow_multithreading = True
    lexicons = wn.lexicons(lexicon=name)
    if not lexicons:
        raise WsdError(f"{name}: no such file or installed wordnet; try `python -m wn download {name}`")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lexicon.xml")
        wn.export(lexicons[-1:], path)
        return _read(path)


def _texts(element: _Element, kind: str) -> list[str]:
    return [child["text"] for child in element.get(kind, ())]


def _links(element: _Element) -> dict[str, list[str]]:
    links: dict[str, list[str]] = {}
    for link in element.get("relations", ()):
        relation = next((ours for part, ours in _RELATIONS.items() if part in link["relType"]), None)
        if relation:
            links.setdefault(relation, []).append(link["target"])
    return links


def _rows(lexicons: list[_Element]) -> IndexRows:
    synsets = {
        each["id"]: Synset([], "; ".join(_texts(each, "definitions")), _texts(each, "examples"), _links(each))
        for lexicon in lexicons
        for each in lexicon.get("synsets", ())
    }
    senses: dict[str, tuple[Word, int, _Element]] = {}
    forms = []
    for entry in (entry for lexicon in lexicons for entry in lexicon.get("entries", ())):
        pos = part_of_speech(entry["lemma"]["partOfSpeech"])
        if pos:
            word = Word(clean_lemma(entry["lemma"]["writtenForm"]), pos)
            forms += [(form["writtenForm"], word) for form in entry.get("forms", ())]
            for place, sense in enumerate(entry.get("senses", ()), 1):
                senses[sense["id"]] = word, int(sense.get("n") or place), sense
                if sense["synset"] in synsets:
                    synsets[sense["synset"]].lemmas.append(word.lemma)
    entries = [
        LemmaEntry(
            *word,
            sense["id"],
            sense["synset"],
            [senses[id][0].lemma for id in _links(sense).get("antonym", ()) if id in senses],
            count=sum(count["value"] for count in sense.get("counts", ())),
            examples=_texts(sense, "examples"),
        )
        for word, _, sense in sorted(senses.values(), key=lambda found: found[1])
    ]
    return rows(synsets, entries, forms)
