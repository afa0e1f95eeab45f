from hypothesis import given
from hypothesis import strategies as st

from wsd_tui.domain import Item
from wsd_tui.lexicography.concordance import KeywordLine
from wsd_tui.render.text import TARGET, keyword_line, marked

WORDS = st.lists(st.text("abß", min_size=1, max_size=5), min_size=1, max_size=12)


@given(st.text(), st.text("abcäß😀", min_size=1), st.text())
def test_the_highlight_is_the_target_whatever_is_around_it(before, target, after):
    line = marked(Item(f"{before}{target} {after}", ((len(before), len(before) + len(target)),), "x"))
    (span,) = (span for span in line.spans if span.style == TARGET)
    assert line.plain[span.start : span.end] == f"»{target}«"
    assert not any(ord(each) < 32 or 127 <= ord(each) < 160 for each in line.plain)


@given(WORDS, WORDS, st.integers(12, 40))
def test_a_concordance_line_is_cut_between_words(before, after, side):
    line = KeywordLine("k", " ".join(before) + " ", "bank", " " + " ".join(after), ())
    left, right = keyword_line(line, side, side).plain.split("»bank«")
    assert (len(left), len(right)) == (side, side - 6)
    assert left.split() == before[-len(left.split()) :]
    assert right.split() == after[: len(right.split())]
