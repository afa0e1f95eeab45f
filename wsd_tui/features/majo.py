"""The features that Rehbein, Ruppenhofer and Sunde tuned for the German verb drohen with MaJo."""

_FUNCTIONS = "root+subject+object+dative+prepositional-object+prepositional-phrase+auxiliary+particle+attribute"


def majo_features(gives: frozenset[str]) -> tuple[str, ...]:
    """The specs of the tuned set, as far as an analyser that gives "tags" or "parse" allows."""
    specs = ["words:window=5"]
    if "tags" in gives:
        specs.append("tags:window=3,punctuation=false")
    if "parse" in gives:
        specs += [f"functions:functions={_FUNCTIONS}", "phrases:categories=VZ,show=tags"]
    return tuple(specs)
