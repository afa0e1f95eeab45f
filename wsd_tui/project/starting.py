"""The answers of the guided start. Each is checked as it is given, and nothing is written until the last."""

from collections import Counter
from pathlib import Path

from wsd_tui.domain import Passage, Progress, Record, Sense, Word, WsdError, quiet
from wsd_tui.formats import Reading, read, read_senses
from wsd_tui.project import creating, senses
from wsd_tui.project.project import Project
from wsd_tui.project.workspace import some
from wsd_tui.store.events import Forms
from wsd_tui.text.finder import Finder, form_of, typed_form


class Start:
    def __init__(self, folder: Path) -> None:
        creating.check_free(folder)
        self.folder = folder
        self.progress: Progress = quiet
        self.language = "en"
        self.hits: Counter[str] = Counter()
        self.removed: set[str] = set()
        self._added: set[str] = set()
        self._word, self._senses, self._text = Word(""), "none", Path()
        self._names: list[str] = []

    def set_language(self, answer: str) -> None:
        self.language = {"english": "en", "german": "de", "deutsch": "de"}.get(answer.lower(), answer.lower())
        creating.check_language(self.language)

    def set_lemma(self, answer: str) -> None:
        self._word = Word.parse(answer)
        if not self._word.lemma:
            raise WsdError("type a word, such as bank.n")

    def set_senses(self, answer: str) -> None:
        self._senses, self._names = "none", []
        if (path := Path(answer).expanduser()).is_file():
            words = dict.fromkeys(sense.word for sense in read_senses(path))
            if self._word.lemma.casefold() not in {word.lemma.casefold() for word in words}:
                raise WsdError(f"{path} has no senses of {self._word.lemma}, only of {some(words)}")
            self._senses = str(path)
        elif answer.lower() == "wordnet":
            from wsd_tui.lexicon import open_lexicon

            if self.language != "en" or not open_lexicon("wordnet", "en", self.progress).senses(self._word):
                raise WsdError(f"the English WordNet has no {self._word}; give senses of your own")
            self._senses = "wordnet"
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
            raise WsdError(f"no form of {self._word} occurs in {answer}; try another file")

    def add_form(self, form: str) -> None:
        self._added.add(typed_form(form))
        self._count()

    def _count(self) -> None:
        finder = Finder([self._word], self.language, added={self._word: self._added})
        self.hits = Counter(dict.fromkeys(sorted(self._added), 0))
        for entry in read([self._text], Reading(self.language, [self._word])):
            if isinstance(entry, Passage):
                self.hits.update(map(form_of, finder.find([entry])))
            elif isinstance(entry, Record) and entry.item.lemma == self._word.lemma:
                self.hits[form_of(entry.item)] += 1

    def create(self) -> Project:
        with creating.removed_on_failure(self.folder):
            project = Project.create(self.folder, language=self.language, senses=self._senses, progress=self.progress)
            senses.import_table(project, [Sense(*self._word, name) for name in self._names], setup=True)
            words = project.named(self._word) or [self._word]
            edits = [Forms(word=word, added=(*self._added,), removed=(*self.removed,)) for word in words]
            project.record(edits if self._added or self.removed else [], setup=True)
            project.add(self._text, lemmas=words)
        project.progress = quiet
        return project
