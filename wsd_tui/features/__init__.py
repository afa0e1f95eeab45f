"""Feature plugins, the encoder among them."""
