"""Coarse senses that group WordNet's: OntoNotes sense inventories, and cluster files."""

import re
from collections.abc import Iterator

from wsd_tui.domain import Sense, clean_lemma
from wsd_tui.formats import markup, treebank
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import shown

SENSE_KEY = re.compile(r"([^\s%,;]++)%([1-5]):\d\d:\d\d:[^\s:]*+:\d*+(?!\S)")
_POS = dict(zip("12345", "nvara", strict=True))


def read_ontonotes(infile: InputFile) -> Iterator[tuple[str, Sense]]:
    infile.recognise("OntoNotes sense inventory")
    for element in markup.elements(infile, "sense"):
        place, name = f"{infile.name}:{element.sourceline}", element.get("n", "").strip()
        lemma, _, pos = element.getroottree().getroot().get("lemma", "").rpartition("-")
        word = treebank.word(lemma, pos)
        if not word.lemma or not name:
            infile.reading.bad(f'{place}: a sense needs n="..." and an <inventory lemma="word-n">; add them')
            continue
        members = [
            f"#{number}@{mapping.get('version')}"
            for mapping in element.iter("wn")
            # Other mappings are to a dictionary, or to the senses of a phrase such as "ask for".
            if re.fullmatch(r"\d[\d.]*", mapping.get("version", ""))
            and clean_lemma(mapping.get("lemma") or lemma) == word.lemma
            for number in re.findall(r"\d+", mapping.text or "")
        ]
        examples = tuple(filter(None, map(str.strip, element.findtext("examples", "").split("\n"))))
        gloss = element.get("name", "").strip()
        yield place, Sense(*word, name, gloss, examples, members=tuple(dict.fromkeys(members)))


def read_clusters(infile: InputFile) -> Iterator[tuple[str, Sense]]:
    infile.recognise("WordNet sense clusters")
    for number, line in enumerate(infile.lines(), 1):
        place, members = f"{infile.name}:{number}", tuple(line.lower().split())
        wrong = next((member for member in members if not SENSE_KEY.fullmatch(member)), None)
        if wrong:
            infile.reading.bad(f"{place}: {shown(wrong)} is not a sense key like bank%1:14:00::; correct it")
        elif members:
            lemma, _, rest = members[0].partition("%")
            yield place, Sense(clean_lemma(lemma), _POS[rest[0]], members[0], members=members)
