"""Analysers, word forms and finding targets."""
