from queue import SimpleQueue

from conftest import SAMPLES

from wsd_tui.corpus.background_add import Rest
from wsd_tui.engine.question import Question, Request
from wsd_tui.engine.status import Status
from wsd_tui.session.messages import Plan
from wsd_tui.session.session import Session


def test_a_later_model_gives_a_missing_suggestion_but_never_changes_one(project):
    session = Session(project)
    session.advance()
    item, request = session.current.item, Request("ann", showing=session.current)

    def suggestion_after(**probabilities):
        session.receive(Plan(request, [], Question(item, "model", probabilities), project.store.clock))
        return session.current.suggestion

    assert suggestion_after(a=0.5, b=0.5) is None  # as before the encoder has arrived
    assert suggestion_after(a=0.9, b=0.1) == "a"
    assert suggestion_after(a=0.1, b=0.9) == "a"
    session.advance()
    assert suggestion_after(a=0.9, b=0.1) is None and session.current.item != item


def test_a_background_add_does_not_replace_the_figures_of_the_lemma_on_screen(project):
    options = {"lemmas": ["bank.n"], "top": None, "role": "pool", "id_prefix": "", "without_labels": False}
    session, news = Session(project, rest=Rest([SAMPLES / "en-news.txt"], options, "")), SimpleQueue()
    session.advance()
    session.start(news.put)
    try:
        session.adding.result(60)
        for labelled in range(1, 6):
            session.answer(("none",))
            while not (session.status and session.status.labelled == labelled):
                session.receive(arrived := news.get(timeout=60))
                assert not isinstance(arrived, Status) or arrived.lemmas
    finally:
        session.close()
