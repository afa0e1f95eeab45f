"""Tagging new text, with a project's models or with an exported tagger."""
