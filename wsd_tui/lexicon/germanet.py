"""GermaNet, for those who hold its licence, read through `germanetpy`."""

import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from wsd_tui.domain import Progress, Word, WsdError
from wsd_tui.lexicon.index import Index, IndexRows
from wsd_tui.lexicon.network import LemmaEntry, Synset, rows
from wsd_tui.resources import installation

_POS = {"nomen": "n", "verben": "v", "adj": "a"}


def index(name: str, progress: Progress) -> Index:
    installation.require("germanet")
    folder = Path(name).expanduser().absolute()
    if not (folder / "gn_relations.xml").is_file():
        raise WsdError(f"{folder}: has no gn_relations.xml; give the folder of GermaNet's XML files")
    return Index(str(folder), installation.stamp(folder), lambda: _rows(folder, progress))


def _load(folder: Path) -> tuple[Any, dict[str, str]]:
    """The network, and the paraphrases of its synsets, which germanetpy leaves out."""
    from germanetpy.germanet import Germanet
    from lxml import etree

    # This goes first for another reason too: germanetpy answers broken XML by exiting with success.
    paraphrases = {
        str(synset.get("id")): synset.findtext("paraphrase", "").strip()
        for path in sorted(folder.glob("*.xml"))
        for synset in etree.parse(path, etree.XMLParser(resolve_entities=False)).iterfind("synset")
    }
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # its own progress bars
            return Germanet(str(folder), add_ilirecords=False), paraphrases
    except (SystemExit, AssertionError, AttributeError) as error:
        raise ValueError("germanetpy cannot read it") from error


def _links(element: Any) -> dict[str, list[str]]:
    """Relations by the last part of their names, such as has_member_meronym."""
    links: dict[str, list[str]] = {}
    for relation, targets in element.relations.items():
        links.setdefault(relation.name.rpartition("_")[2], []).extend(sorted(each.id for each in targets))
    return links


def _rows(folder: Path, progress: Progress) -> IndexRows:
    progress("Indexing GermaNet, once", 0, None)
    network, paraphrases = _load(folder)
    synsets = {id: Synset([], paraphrases[id], [], _links(synset)) for id, synset in network.synsets.items()}
    entries, forms = [], []
    for unit in sorted(network.lexunits.values(), key=lambda unit: unit.sense):
        if unit.artificial:  # a node that only orders the hierarchy
            continue
        word = Word(unit.orthform, _POS[unit.synset.word_category.name])
        synsets[unit.synset.id].lemmas.append(word.lemma)
        forms += [(form, word) for form in (unit.orthvar, unit.old_orthform, unit.old_orthvar) if form]
        antonyms = [network.lexunits[id].orthform for id in _links(unit).get("antonym", ())]
        gloss = "; ".join(each.wiktionary_sense for each in unit.wiktionary_paraphrases)
        examples = list(filter(None, unit.examples))
        entries.append(LemmaEntry(*word, unit.id, unit.synset.id, antonyms, gloss=gloss, examples=examples))
    return rows(synsets, entries, forms)
