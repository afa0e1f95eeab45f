"""A terminal annotator that trains a word sense tagger from a few labels."""
