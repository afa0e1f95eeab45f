"""Entries as TEI Lex-0, the baseline encoding for dictionaries."""

from collections.abc import Iterator, Sequence
from typing import Any

from wsd_tui.domain import printable, some
from wsd_tui.lexicography.entry import Entry, SenseEntry, share_text, verdict

TEI, XML = "http://www.tei-c.org/ns/1.0", "{http://www.w3.org/XML/1998/namespace}"


def _tag(name: str, *children: Any, **attributes: str) -> Any:
    """`id` and `lang` are XML's own attributes."""
    from lxml.builder import ElementMaker

    named = {XML + key if key in ("id", "lang") else key: printable(value) for key, value in attributes.items()}
    content = (printable(child) if isinstance(child, str) else child for child in children)
    return ElementMaker(namespace=TEI, nsmap={None: TEI})(name, named, *content)


def _sense(entry: Entry, sense: SenseEntry) -> Iterator[Any]:
    yield _tag("lbl", sense.heading)
    if sense.sense.gloss:
        yield _tag("def", sense.sense.gloss)
    yield _tag("usg", sense.frequency, type="frequency")
    if sense.collocates:
        grams = (
            _tag("gram", each.text, type="collocate", n=str(each.count), **{} if each.labelled else {"cert": "medium"})
            for each in sense.collocates
        )
        yield _tag("gramGrp", *grams)
    for example in sense.examples:
        quote = (_tag("ref", text, type="oRef") if target else text for text, target in example.item.pieces())
        source = example.item.origin or example.item.id
        remarks = [*[_tag("bibl", source)] * bool(source), *[_tag("note", example.note)] * bool(example.note)]
        yield _tag(
            "cit", _tag("quote", *quote), *remarks, type="example", **{} if example.checked else {"cert": "medium"}
        )
    if sense.sense.name != sense.heading:
        yield _tag("note", sense.sense.name, type="senseKey")
    if found := entry.comparison:
        for part in found.parts:
            yield _tag(
                "note", share_text(part.senses[sense.sense.name].share), type="share", n=f"{found.field}: {part.name}"
            )
        if found.p:
            yield _tag("note", verdict(found.p[sense.sense.name]), type="difference")


def _entry(number: int, entry: Entry, language: str) -> Any:
    grammar = [_tag("gramGrp", _tag("gram", entry.part_of_speech, type="pos"))] if entry.part_of_speech else []
    senses = (
        _tag("sense", *_sense(entry, sense), id=f"e{number}.{n}", n=str(n)) for n, sense in enumerate(entry.attested, 1)
    )
    notes = (_tag("note", text) for text in (entry.others, entry.basis.replace("†", "Medium certainty")) if text)
    form = _tag("form", _tag("orth", entry.word.lemma), type="lemma")
    return _tag("entry", form, *grammar, *senses, *notes, id=f"e{number}", lang=language, type="mainEntry")


def page(entries: Sequence[Entry], language: str) -> str:
    from lxml import etree

    terms = _tag(
        "availability", _tag("licence", "Not stated. The examples are quoted under the terms of their corpus.")
    )
    header = _tag(
        "teiHeader",
        _tag(
            "fileDesc",
            _tag("titleStmt", _tag("title", some(each.word for each in entries), type="full")),
            _tag("publicationStmt", _tag("publisher", "Unpublished"), terms),
        ),
        _tag("profileDesc", _tag("langUsage", _tag("language", ident=language, role="objectLanguage"))),
    )
    body = _tag("body", *(_entry(number, each, language) for number, each in enumerate(entries, 1)))
    root = _tag("TEI", header, _tag("text", body), type="lex-0")
    for quote in root.iter(f"{{{TEI}}}quote"):
        quote.text = quote.text or ""  # so that no indentation is put into a sentence
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()
