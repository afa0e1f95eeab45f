from wsd_tui.engine.question import Question, Request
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
