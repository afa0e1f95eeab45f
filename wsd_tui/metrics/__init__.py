"""Scores, intervals and agreement."""
