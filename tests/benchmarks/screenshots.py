"""Makes the README's screenshots from the demo: python tests/benchmarks/screenshots.py"""

import asyncio
import json
import re

from common import ROOT, SCRATCH
from rich.terminal_theme import MONOKAI

from wsd_tui.domain import quiet
from wsd_tui.project.demo import demo_project
from wsd_tui.project.session import Session
from wsd_tui.tui.app import Annotate


def save(app, name):
    """The terminal's own colours are Monokai's here. Fonts are the reader's, so nothing is fetched."""
    from rich.console import Console
    from rich.segment import Segment, Segments

    with open(SCRATCH / "null", "w") as null:
        console = Console(record=True, width=app.size.width, file=null, color_system="truecolor")
        console.print(Segments([each for strip in app.screen.sheet.strips for each in (*strip, Segment.line())]))
    svg = console.export_svg(title="wsd-tui", theme=MONOKAI, unique_id=name)
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.S).replace("Fira Code", "DejaVu Sans Mono, Menlo")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)  # or some viewers drop leading spaces
    (ROOT / "docs" / f"{name}.svg").write_text(svg, "utf-8")


async def take(project, name, size, keys):
    session = Session(project, project.folder, project.word("bank"))
    async with Annotate(session).run_test(size=size) as pilot:
        for key in [None, *keys]:
            if key == "label":
                names = [sense.name for sense in project.store.senses(session.current.item.word)]
                key = str(names.index(TRUTH[session.current.item.id]) + 1)
            await pilot.press(*filter(None, [key]))
            await asyncio.sleep(4)
        save(pilot.app, name)
    session.close()


TRUTH = {
    row["id"]: row["sense"]
    for row in map(json.loads, (ROOT / "samples" / "en-pool.jsonl").read_text("utf-8").splitlines())
}

if __name__ == "__main__":
    demo = demo_project(SCRATCH / "demo", "demo", quiet, language="en")
    for mode, count in (("model", 40), ("audit", 25)):
        for _ in range(count):
            (item,) = demo.next(mode=mode)
            demo.label(item["id"], TRUTH[item["id"]])
    asyncio.run(take(demo, "annotator", (80, 20), ["label"] * 2))
    asyncio.run(take(demo, "dashboard", (100, 30), ["d"]))
