"""Model-written, model-labelled samples for the demo."""
