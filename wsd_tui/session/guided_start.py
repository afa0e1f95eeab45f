"""The answers of the guided start. Each is checked as it is given, and nothing is written until the last."""

from collections import Counter
from pathlib import Path

from wsd_tui.annotation import senses
from wsd_tui.domain import Passage, Progress, Record, Sense, Word, WsdError, quiet, some
from wsd_tui.formats import Reading, read, read_senses
from wsd_tui.lexicon.catalogue import open_lexicon
from wsd_tui.project import creation
from wsd_tui.project.project import Project
from wsd_tui.store.events import Forms
from wsd_tui.text.finder import Finder
from wsd_tui.text.forms import form_of, typed_form
from wsd_tui.text.languages import standard

Form = tuple[Word, str]


def _of(word: Word, forms: set[Form]) -> tuple[str, ...]:
    return tuple(sorted(form for owner, form in forms if owner == word))


class GuidedStart:
    def __init__(self, folder: Path) -> None:
        creation.check_free(folder)
        self.folder = folder
        self.progress: Progress = quiet
        self.language = "en"
        self.hits: Counter[Form] = Counter()
        self.removed: set[Form] = set()
        self.left_out: list[str] = []
        self._added: set[Form] = set()
        self._words: list[Word] = []
        self._senses, self._text = "none", Path()
        self._names: list[str] = []

    def set_language(self, answer: str) -> None:
        self.language = standard({"english": "en", "german": "de", "deutsch": "de"}.get(answer.lower(), answer))

    def set_lemmas(self, answer: str) -> None:
        self._words = [word for word in dict.fromkeys(map(Word.parse, answer.split(","))) if word.lemma]
        if not self._words:
            raise WsdError("type a word, such as bank.n")

    def set_senses(self, answer: str) -> None:
        self._senses, self._names = "none", []
        if (path := Path(answer).expanduser()).is_file():
            listed = dict.fromkeys(sense.word for sense in read_senses(path, Reading(self.language)))
            lemmas = {word.lemma.casefold() for word in listed}
            if missing := [word for word in self._words if word.lemma.casefold() not in lemmas]:
                raise WsdError(f"{path} has no senses of {some(missing)}, only of {some(listed)}")
            self._senses = str(path)
        elif answer.lower() == "wordnet":
            for word in self._words:
                if self.language != "en" or not open_lexicon("wordnet", "en", self.progress).senses(word):
                    raise WsdError(f"the English WordNet has no {word}; give senses of your own")
            self._senses = "wordnet"
        elif "," in answer and len(self._words) > 1:
            raise WsdError("each word has senses of its own; give a table, or none to make them as you go")
        elif "," in answer:
            self._names = list(dict.fromkeys(filter(None, map(str.strip, answer.split(",")))))
        elif answer.lower() not in ("", "none", "nothing"):
            raise WsdError(f"{answer}: no such file; to name senses here, put commas between them")

    def set_text(self, answer: str) -> None:
        if answer in ("", "-"):
            raise WsdError("type the name of a file or a folder")
        self._text = Path(answer).expanduser()
        self._count()
        if not self.hits.total():
            raise WsdError(some(self.left_out, 1) or f"no form of {some(self._words)} occurs there; try another file")

    def unfound(self) -> list[Word]:
        return sorted({*self._words} - {word for word, _ in self.hits})

    def add_form(self, word: Word, form: str) -> None:
        self._added.add((word, typed_form(form)))
        self._count()

    def _count(self) -> None:
        finder = Finder(self._words, self.language, added={word: _of(word, self._added) for word in self._words})
        self.hits = Counter(dict.fromkeys(sorted(self._added), 0))
        by_lemma, reading = {word.lemma: word for word in self._words}, Reading(self.language, self._words)
        for entry in read([self._text], reading):
            if isinstance(entry, Passage):
                self.hits.update((item.word, form_of(item)) for item in finder.find([entry]))
            elif isinstance(entry, Record) and entry.item.lemma in by_lemma:
                self.hits[by_lemma[entry.item.lemma], form_of(entry.item)] += 1
        self.left_out = reading.left_out

    def create(self) -> None:
        with creation.removed_on_failure(self.folder):
            project = Project.create(self.folder, language=self.language, senses=self._senses, progress=self.progress)
            senses.import_table(project.space, [Sense(*self._words[0], name) for name in self._names], setup=True)
            edits = [
                Forms(word=word, added=_of(typed, self._added), removed=_of(typed, self.removed), cased=True)
                for typed in self._words
                for word in project.space.named(typed) or [typed]
            ]
            project.space.record([each for each in edits if each.added or each.removed], setup=True)
            project.add(self._text, lemmas=[each.word for each in edits])
