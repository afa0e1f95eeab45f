import getpass
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# Tests never touch the user's own data and never call NLTK's site. They share one cache, so that WordNet's
# index and the encoder's graph are built once.
SCRATCH = Path(tempfile.gettempdir()) / f"wsd-tui-tests-{getpass.getuser()}"
os.environ["WSD_TUI_CACHE"] = str(SCRATCH / "cache")
os.environ["WSD_TUI_DATA"] = str(SCRATCH / "data")
os.environ["WSD_TUI_NLTK_INDEX"] = (SCRATCH / "no-index.xml").as_uri()
os.environ.pop("WSD_TUI_PROJECT", None)

if (SHARED / "nltk_data").is_dir():
    os.environ["NLTK_DATA"] = str(SHARED / "nltk_data")


def absent(reason):
    """Skip for want of data or a download, except in CI, which must have them."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora beside the checkout."""
    if not (SHARED / "data").is_dir():
        absent("the public corpora are not in ../shared/data")
    return SHARED / "data"
