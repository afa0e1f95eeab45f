"""Well-formed XML, an element at a time, with no entity resolved and nothing fetched."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from wsd_tui.domain import WsdError
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import shown


def elements(infile: InputFile, tag: str) -> Iterator[Any]:
    """Each element of a name, in any namespace. It is emptied once the next one is asked for."""
    from lxml import etree

    parser: Any = etree.XMLPullParser(
        tag=f"{{*}}{tag}",
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for number, line in enumerate(chain(infile.lines(), [None]), 1):
            if line is None:
                parser.close()
            else:  # The text is decoded already, whatever its declaration says.
                parser.feed((re.sub(r"^\s*+<\?xml\s[^>]*+>", "", line) if number < 5 else line).encode())
            for _, element in parser.read_events():
                entity = next(element.iter(etree.Entity), None)
                if entity is not None:
                    place = f"{infile.name}:{element.sourceline}"
                    raise WsdError(f"{place}: the entity {shown(entity.text)} is never resolved; write it out")
                yield element
                element.clear()
    except etree.XMLSyntaxError as error:
        problem = repr(str(error.msg).rsplit(", line ", 1)[0].strip()[:120])[1:-1]
        raise WsdError(f"{infile.name}:{error.lineno}: not well-formed XML ({problem}); correct it") from None
