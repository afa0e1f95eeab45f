"""The journal, the items and the cache."""
