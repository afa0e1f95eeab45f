"""Learners, the prior and query strategies."""
