import inspect

import pytest

from wsd_tui import Project, Tagger


@pytest.mark.parametrize("kind", [Project, Tagger])
def test_help_and_editors_can_read_every_signature(kind):
    """An annotation is evaluated among the methods, whose names may hide those of modules."""
    for _, method in inspect.getmembers(kind, inspect.isfunction):
        assert inspect.signature(method).return_annotation is not inspect.Signature.empty
