"""The analysers that tests of text and of features share."""

import os
from pathlib import Path

from conftest import absent

from wsd_tui.text.analysis import load_analyser

PLAIN = load_analyser("plain", "en")


def spacy_model(language):
    if not (folder := os.environ.get("WSD_TUI_TEST_SPACY_MODELS")):
        absent("WSD_TUI_TEST_SPACY_MODELS names no folder of spaCy models")
    name = {"en": "en_core_web_sm", "de": "de_core_news_sm"}[language]
    return load_analyser(f"spacy:{Path(folder) / name}", language)
