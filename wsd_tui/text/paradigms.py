"""A word's forms from simplemma's dictionary, with the gaps in it filled by analogy.

The dictionary gives each form one lemma, so "toma" is listed as a noun and is missing from "tomar". Words that end
alike inflect alike, so such a form is taken over from them: "asomar" has "asoma".
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache

from wsd_tui.text.languages import dictionary_of
from wsd_tui.text.romance import function_words
from wsd_tui.text.spelling import fold, shared_start

_NEAR = 200  # lemmas on either side of a word, in the order of their endings
_MODELS = 30
_VERB_FORMS = 20  # a lemma with fewer is no model for a verb


class Paradigms:
    def __init__(self, dictionary: Mapping[str, str], language: str) -> None:
        self._dictionary = dictionary
        self._language = language
        self._listed: defaultdict[str, list[str]] = defaultdict(list)
        for form, lemma in dictionary.items():
            self._listed[lemma].append(form)
        for lemma in [lemma for lemma in self._listed if lemma != fold(lemma, language)]:
            self._listed[fold(lemma, language)] += self._listed.pop(lemma)
        self._backwards = sorted(lemma[::-1] for lemma, forms in self._listed.items() if len(forms) > 1)

    def forms(self, lemma: str, pos: str) -> set[str]:
        forms = self._own(lemma)
        verb = pos == "v" or (not pos and len(forms) >= _VERB_FORMS)
        if len(forms) <= 2 and (verb or len(forms) == 1):  # the dictionary lacks it, so there are only guesses
            return forms | self._plausible(_agreed(list(self._analogies(lemma, verb).values())[:_MODELS], 1 / 2))
        # A word that is conjugated in another way is no model, however it ends.
        models = {
            model: guesses
            for model, guesses in self._analogies(lemma, verb).items()
            if len(guesses & forms) >= 0.7 * min(len(guesses), len(forms))
        }
        guesses = _agreed(list(models.values())[:_MODELS], 1 / 3 if verb else 2 / 3)
        if verb:  # "disponer" shows even the irregular forms of "poner" and "componer"
            closest = [each for model, each in models.items() if _shared_ending(lemma, model) >= 5]
            guesses |= _agreed(closest[:3], 1 / 3)
        forms |= {form for form in self._plausible(guesses) if form in self._dictionary}
        if verb:  # a participle may be listed as an adjective, which then has its inflections
            adjectives = [form for form in forms if 1 < len(self._listed.get(form, ())) <= 6]
            forms |= {each for form in adjectives for each in self._own(form) if each.startswith(form[:-1])}
        return forms

    def _plausible(self, guesses: set[str]) -> set[str]:
        return {form for form in guesses - function_words(self._language) if len(form) > 2}

    def _own(self, lemma: str) -> set[str]:
        return {lemma, *(fold(form, self._language) for form in self._listed.get(lemma, ()))}

    def _analogies(self, lemma: str, verb: bool) -> dict[str, set[str]]:
        """The lemmas that end most like this one, the closest first, with the forms that each suggests for it."""
        place = bisect_left(self._backwards, lemma[::-1])
        near = [each[::-1] for each in self._backwards[max(place - _NEAR, 0) : place + _NEAR]]
        near = [each for each in near if each != lemma and _shared_ending(lemma, each)]
        # In some languages nouns have many forms too, and in some verbs have few.
        fitting = [each for each in near if (len(self._listed[each]) >= _VERB_FORMS) == verb] or near
        analogies = {}
        for model in sorted(fitting, key=lambda each: -_shared_ending(lemma, each))[: 2 * _MODELS]:
            shared = _shared_ending(lemma, model)
            theirs, ours = model[:-shared], lemma[:-shared]
            analogies[model] = {
                ours + form.removeprefix(theirs) for form in self._own(model) if form.startswith(theirs)
            }
        return analogies


def _agreed(suggestions: list[set[str]], share: float) -> set[str]:
    """The forms that a share of the models suggest."""
    votes = Counter(form for forms in suggestions for form in forms)
    return {form for form, count in votes.items() if count >= share * len(suggestions)}


def _shared_ending(first: str, second: str) -> int:
    return shared_start(first[::-1], second[::-1])


@cache
def paradigms_of(language: str) -> Paradigms:
    from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

    name = dictionary_of(language)
    return Paradigms(DEFAULT_DICTIONARY_FACTORY.get_dictionary(name) if name else {}, language)
