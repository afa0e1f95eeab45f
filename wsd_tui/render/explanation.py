"""Why a prediction was made, as the workbench and `features --item` show it."""

from rich.console import Group, RenderableType
from rich.text import Text

from wsd_tui.experiments.workbench import Explanation
from wsd_tui.render.tables import table
from wsd_tui.render.text import marked, percent, plain, snippet


def explanation(found: Explanation) -> RenderableType:
    nearest = ((f"{each.similarity:.2f}", each.sense, snippet(each.item, 40)) for each in found.nearest)
    parts: list[RenderableType] = [
        marked(found.item),
        Text.assemble("→ ", plain(found.predicted or "no sense", "bold"), f" {percent(found.confidence)}"),
        table([">weight", "weightiest features"], ((f"{weight:+.3f}", name) for name, weight in found.weights)),
        table([">likeness", "label", "nearest labelled sentences"], nearest),
        table(["plugin", "extracted"], ((spec, "  ".join(names)) for spec, names in found.features.items())),
    ]
    return Group(*(each for part in parts for each in (part, Text())))
