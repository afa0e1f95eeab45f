"""Cutting a paragraph into sentences."""

from sentencex import segment


def split(paragraph: str, language: str) -> list[str]:
    """The sentences of a paragraph, without the space around them. A line break ends a sentence."""
    return [sentence for piece in segment(language, paragraph) if (sentence := piece.strip())]
