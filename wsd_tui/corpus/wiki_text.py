"""The prose of a wiki's page, from its plain extract or from its HTML."""

import re

FORMULA = "[formula]"
_HEADING = re.compile(r"(==+)\s*(.*?)\s*=*")
# An extract has a formula's MathML as indented lines, one for each symbol, and then its TeX.
_MATH = re.compile(r"\n+ {2,}\n(?:(?: [^\n]*)?\n){0,5000}? +\{\\\w+style [^\n]*(?:\n +(?=\n))*\n?")
_ENDING = re.compile(r"""[.!?:…。！？؟।]["'”’»«)\]]*$""")
_LONGEST_ENTRY = 200  # characters; a longer line is prose, as in a script that has no full stop
_APPARATUS = re.compile(
    "see also|references|notes|footnotes|further reading|external links|bibliography|sources"
    "|siehe auch|literatur|weblinks|einzelnachweise|anmerkungen|quellen"
    "|voir aussi|notes et références|liens externes|bibliographie|articles connexes"
    "|véase también|referencias|enlaces externos|bibliografía"
    "|voci correlate|note|collegamenti esterni|bibliografia|altri progetti",
    re.IGNORECASE,
)


def of_extract(extract: str) -> list[str]:
    """Its paragraphs, without headings, entries of lists, and sections such as "See also"."""
    text = _MATH.sub(f" {FORMULA}", extract)
    text = re.sub(rf"{re.escape(FORMULA)}\s*?(?=[^\W\dA-Z]|[,.;:)])", f"{FORMULA} ", text)
    paragraphs, skipped = [], 0  # the level of the section that is passed over
    for line in (" ".join(line.split()) for line in text.split("\n")):
        if heading := _HEADING.fullmatch(line):
            if not 0 < skipped < len(heading[1]):
                skipped = len(heading[1]) if _APPARATUS.fullmatch(heading[2]) else 0
        elif not skipped and (_ENDING.search(line) or line.endswith(FORMULA) or len(line) > _LONGEST_ENTRY):
            paragraphs.append(re.sub(rf"(?<={re.escape(FORMULA)}) (?=[,.;:)])", "", line))
    return paragraphs


def of_html(html: str) -> list[str]:
    from lxml import etree

    root = etree.fromstring(f"<div>{html}</div>", etree.HTMLParser())
    for note in root.iterfind(".//sup[@class='reference']"):
        note.tag = "style"
    for formula in list(root.iter("math")):
        formula.tag, formula.tail = "style", FORMULA + (formula.tail or "")
    etree.strip_elements(root, "style", "script", with_tail=False)
    lines = (" ".join("".join(map(str, paragraph.itertext())).split()) for paragraph in root.iter("p"))
    return list(filter(None, lines))
