"""The text of a project: adding it, finding more, and taking it back."""
