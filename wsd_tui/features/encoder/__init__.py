"""The encoder: its weights, the graph that is made of them, running it, and the cache of its vectors."""
