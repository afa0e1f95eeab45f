"""Makes the manual's screenshots from the demo: python tests/tools/screenshots.py"""

import asyncio
import json
import os
import re
import tempfile
from pathlib import Path

from wsd_tui.domain import quiet
from wsd_tui.project.demo import demo_project
from wsd_tui.session.session import Session
from wsd_tui.tui.app import AnnotatorApp

ROOT = Path(__file__).resolve().parents[2]
POOL = (ROOT / "samples" / "en-pool.jsonl").read_text("utf-8").splitlines()
TRUTH = {row["id"]: row["sense"] for row in map(json.loads, POOL)}


def save(app, name):
    """Fonts are the reader's, so nothing is fetched."""
    svg = app.export_screenshot(title="wsd-tui", simplify=True)
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.S).replace("Fira Code", "DejaVu Sans Mono, Menlo")
    (ROOT / "docs" / f"{name}.svg").write_text(svg, "utf-8")


async def take(project, name, size, keys=()):
    session = Session(project, project.word("bank"))
    async with AnnotatorApp(session).run_test(size=size) as pilot:
        await asyncio.sleep(6)
        first = session.current.item  # it is chosen before the model is ready
        while session.current.item == first or session.current.suggestion is None or session.current.reason != "model":
            names = [sense.name for sense in project.senses("bank")]
            await pilot.press(str(names.index(TRUTH[session.current.item.id]) + 1))
            await asyncio.sleep(3)
        await pilot.press(*keys)
        await asyncio.sleep(4)
        save(pilot.app, name)
    session.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WSD_TUI_DATA"] = scratch  # so the theme is the default one
        demo = demo_project(Path(scratch) / "demo", "demo", quiet, language="en")
        for _ in range(45):
            (item,) = demo.next()
            demo.label(item["id"], TRUTH[item["id"]])
        asyncio.run(take(demo, "annotator", (132, 36)))
        asyncio.run(take(demo, "dashboard", (132, 36), ["d"]))
