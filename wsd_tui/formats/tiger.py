"""TIGER XML treebanks, and the SALSA frames in them, which are senses shared between lemmas."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from wsd_tui.domain import Record, Sense, Span, Token, Word, WsdError
from wsd_tui.formats import markup, treebank
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import MAX_DEPTH, Entry
from wsd_tui.formats.wire import name_of

_HEAD_EDGES = ("HD", "AC", "PH", "CJ")


def read(infile: InputFile) -> Iterator[Entry]:
    infile.recognise("SALSA/TIGER XML")
    sentences = (_sentence(element, infile.name) for element in markup.elements(infile, "s"))
    seen = set()
    for entry in treebank.entries(sentences, infile.reading, passages=True):
        if isinstance(entry, Record):
            for frame in entry.senses:
                sense = Sense(*entry.item.word, frame, shared=True)
                if sense not in seen:
                    seen.add(sense)
                    yield sense
        yield entry


def _sentence(element: Any, name: str) -> treebank.TaggedSentence:
    place = f"{name}:{element.sourceline}"
    terminals = [terminal for terminal in element.iter("{*}t") if terminal.get("word")]
    text, spans = treebank.joined(terminal.get("word") for terminal in terminals)
    phrases = list(element.iter("{*}nt"))
    categories = {phrase.get("id"): phrase.get("cat", "") for phrase in phrases}
    edges = {
        edge.get("idref"): (phrase.get("id"), edge.get("label", ""))
        for phrase in phrases
        for edge in phrase.iter("{*}edge")
    }
    paths = [_path(terminal.get("id"), edges, place) for terminal in terminals]
    tags = [terminal.get("pos", "") for terminal in terminals]
    tokens = []
    covered: dict[str, list[int]] = defaultdict(list)
    for index, (head, dep) in enumerate(_dependencies(paths, tags, edges)):
        lemma, tag = terminals[index].get("lemma", ""), tags[index]
        around = tuple(categories[node] for node in paths[index][1:])
        tokens.append(
            Token(*spans[index], lemma if lemma != "--" else "", tag, treebank.universal(tag), head, dep, around)
        )
        for node in paths[index]:
            covered[node].append(index)
    for part in element.iter("{*}part"):  # of a compound: the whole word stands for it
        covered[part.get("id")] = covered[part.getparent().get("idref")]

    targets: dict[tuple[tuple[Span, ...], Word], treebank.Target] = {}
    for target in element.iterfind(".//{*}frame/{*}target"):
        frame = target.getparent()
        indices = sorted({index for node in target.iter("{*}fenode") for index in covered[node.get("idref")]})
        word = _word(target.get("lemma"), [tokens[index] for index in indices], text)
        own = tuple(spans[index] for index in indices)
        new = treebank.Target(own, word, frame.get("id", ""), {"senses": ()}, f"{name}:{frame.sourceline}")
        label = targets.setdefault((own, word), new).label  # underspecified frames share their target
        label["senses"] = tuple(dict.fromkeys(filter(None, (*label["senses"], name_of(frame.get("name"))))))
    return treebank.TaggedSentence(text, place, tuple(tokens), list(targets.values()))


def _word(lemma: str | None, tokens: list[Token], text: str) -> Word:
    lemma = lemma or " ".join(token.lemma or text[token.start : token.end] for token in tokens)
    parts = {treebank.word(lemma, token.tag).pos for token in tokens}
    # A participle that is tagged as an adjective still belongs to its verb.
    if "a" in parts and lemma.endswith("en") and all(token.lemma not in ("", lemma) for token in tokens):
        parts.add("v")
    return treebank.word(lemma, next((pos for pos in "vnar" if pos in parts), ""))


def _path(node: str, edges: dict[str, tuple[str, str]], place: str) -> list[str]:
    """A word's node and those of the phrases around it, innermost first."""
    path = [node]
    while path[-1] in edges:
        path.append(edges[path[-1]][0])
        if len(path) > MAX_DEPTH:
            raise WsdError(f"{place}: the tree has a cycle or is over {MAX_DEPTH} deep; correct its edges")
    return path


def _dependencies(
    paths: list[list[str]], tags: list[str], edges: dict[str, tuple[str, str]]
) -> Iterator[tuple[int, str]]:
    """Each word's head and function: those of the largest phrase that it heads, as spaCy names them."""
    children: dict[str, dict[str, int]] = defaultdict(dict)
    for index, path in enumerate(paths):
        for child, parent in pairwise(path):
            children[parent].setdefault(child, index)
    heads = {path[0]: index for index, path in enumerate(paths)}
    depths = {node: len(path) - step for path in paths for step, node in enumerate(path)}
    for phrase in sorted(children, key=lambda node: -depths[node]):
        inside = {child: heads[child] for child in children[phrase]}
        marked = [index for label in _HEAD_EDGES for child, index in inside.items() if edges[child][1] == label]
        nouns = [index for child, index in inside.items() if edges[child][1] == "NK" and tags[index][:1] == "N"]
        heads[phrase] = (marked or nouns or list(inside.values()))[0]
    for index, path in enumerate(paths):
        top = next((step for step, node in enumerate(path) if heads[node] != index), None)
        if top:
            yield heads[path[top]], edges[path[top - 1]][1].lower().strip("-")
        else:
            yield -1, "ROOT" if len(path) > 1 else ""
