"""All-words corpora: sentences whose targets are <instance> elements, among <wf> elements or bare words."""

from collections.abc import Iterator

from wsd_tui.domain import Passage, Record, Token
from wsd_tui.formats import keys, markup, treebank
from wsd_tui.formats.input_file import InputFile

_FINE_TAGS = {"NN", "NNS", "NNP", "VB", "VBD", "VBZ", "DT", "IN", "ART", "VVFIN"}


def read(infile: InputFile) -> Iterator[Record | Passage]:
    key = keys.Key(infile, or_only_one=True)
    infile.recognise(f"all-words XML{key.described}")
    yield from treebank.entries(_sentences(infile, key), infile.reading, passages=False)
    key.check_used()


def _sentences(infile: InputFile, key: keys.Key) -> Iterator[treebank.TaggedSentence]:
    for element in markup.elements(infile, "sentence"):
        words = [(form, None) for form in (element.text or "").split()]
        for child in element:
            form = " ".join("".join(child.itertext()).split())
            if form:
                words.append((form, child))
            elif child.tag == "instance":
                infile.reading.bad(f"{infile.name}:{child.sourceline}: the instance has no word; give it one")
            words += [(form, None) for form in (child.tail or "").split()]
        text, spans = treebank.joined(form for form, _ in words)
        sentence = treebank.TaggedSentence(text, f"{infile.name}:{element.sourceline}")
        group = next((ancestor.get("id", "") for ancestor in element.iterancestors()), "")
        english = element.getroottree().getroot().get("lang") == "en"
        tokens = []
        for span, (_, child) in zip(spans, words, strict=True):
            given: dict[str, str] = {} if child is None else child.attrib
            lemma, tag, name = given.get("lemma", ""), given.get("pos", ""), given.get("id", "")
            tokens.append(Token(*span, lemma, tag, treebank.universal(tag)))
            if child is not None and child.tag == "instance":
                # WordNet's lemmas are in lower case, while some corpora keep a headline's capitals.
                word = treebank.word(lemma.lower() if english else lemma, tag)
                label, place = keys.label(key.answers(group, name)), f"{infile.name}:{child.sourceline}"
                sentence.targets.append(treebank.Target([span], word, key.unique(name), label, place))
        # Coarse tags are no analysis to keep: they would stop our tagger from running.
        if any(token.tag in _FINE_TAGS for token in tokens):
            sentence.tokens = tuple(tokens)
        yield sentence
