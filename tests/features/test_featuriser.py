import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_tui.domain import Item, Token, WsdError
from wsd_tui.features import featuriser as module
from wsd_tui.features.base import make_feature
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.features.rows import NO_ROWS, Rows, grown
from wsd_tui.settings import Settings
from wsd_tui.store.vectors import Shards
from wsd_tui.text.plain import PlainAnalyser

ITEM = Item("The central bank cut its rate", ((12, 16),), "bank", "n", before="Markets fell.")


def test_a_spec_sets_typed_parameters():
    assert make_feature("words:window=3, places=true") == type(make_feature("words"))(3, True)
    assert tuple(make_feature("functions:functions=subject+object").functions) == ("subject", "object")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("word", "use one of"), ("words:size=3", "window=VALUE"), ("words:window=x", "window"), ("encoder:1", "no par")],
)
def test_a_wrong_spec_is_refused(spec, cause):
    with pytest.raises(WsdError, match=cause):
        make_feature(spec)


def test_ims_gives_collocations_and_surrounding_words():
    names = Featuriser(Settings(), None).explain(ITEM, ["encoder", "ims"])
    assert list(names) == ["ims"]
    assert sum(name.startswith("C(") for name in names["ims"]) == 11
    assert {"C(-1,1)=central _ cut", "C(-3,-1)=∅ the central", "C(1,3)=cut its rate"} < set(names["ims"])
    assert {name for name in names["ims"] if "=" not in name} == {"central", "cut", "rate", "markets", "fell"}


def test_a_ready_analysis_is_used_and_a_missing_one_is_named():
    featuriser = Featuriser(Settings(), None)
    tagged = Item("a bank", ((2, 6),), "bank", tokens=(Token(0, 1, tag="DT"), Token(2, 6, tag="NN")))
    assert {"P-1=DT", "P0=NN", "P1=∅"} < set(featuriser.explain(tagged, ["ims"])["ims"])
    assert featuriser.lacks("tags", tagged) is None
    assert "spacy" in featuriser.lacks("functions", tagged)
    assert "wordnet" in featuriser.lacks("relations", tagged)
    with pytest.raises(WsdError, match="set analyser"):
        featuriser.rows([tagged, ITEM], ["tags"])


def test_a_sentence_is_analysed_once_and_the_analysis_is_kept(tmp_path, monkeypatch):
    seen = []

    class Costly(PlainAnalyser):
        gives = frozenset({"tags"})

        def analyse(self, texts):
            seen.extend(texts)
            return super().analyse(texts)

    monkeypatch.setattr(module, "load_analyser", lambda spec, language: Costly(language))
    items, specs = [ITEM, Item(ITEM.text, ((17, 20),), "cut")], ["ims", "words"]
    streamed = Featuriser(Settings(), tmp_path).rows(items, specs, keep=False)
    assert seen == [ITEM.text] and not list(tmp_path.iterdir())
    for _ in range(2):
        assert (Featuriser(Settings(), tmp_path).rows(items, specs).sparse != streamed.sparse).nnz == 0
    assert len(seen) == 2


def test_rows_can_be_cut_and_stacked():
    rows = Rows.of(np.eye(3, dtype=np.float32), [[5, 1, 5], [], [2]])
    again = Rows.stack([rows[[]], rows[[0]], NO_ROWS, rows[1:]])
    assert np.array_equal(again.dense, rows.dense)
    assert (again.sparse.indices.tolist(), again.sparse.data.tolist()) == ([1, 5, 2], [1, 1, 1])


def test_small_shards_are_merged_and_other_readers_follow(tmp_path):
    writer, reader = Shards(tmp_path), Shards(tmp_path)
    values = {}
    for number in range(60):
        values[str(number)] = bytes([number]) * number
        writer.put("../bank", {str(number): values[str(number)]})
        assert reader.get("../bank", [*values, "absent"]) == values
    assert len(list(tmp_path.glob("*/*"))) < 30


@given(place=st.integers(0, 200), byte=st.binary(max_size=1), cut=st.booleans())
def test_damage_is_a_miss_and_never_a_wrong_value(tmp_path_factory, place, byte, cut):
    folder, values = tmp_path_factory.mktemp("shards"), {"a": b"1" * 20, "b": b"2" * 20}
    Shards(folder).put("w", values)
    (path,) = folder.glob("*/*")
    data = path.read_bytes()
    place %= len(data)
    path.write_bytes(data[:place] + byte + (b"" if cut else data[place + 1 :]))
    assert Shards(folder).get("w", values).items() <= values.items()


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    shards = Shards(tmp_path / "file")
    shards.put("w", {"a": b"1"})
    assert shards.get("w", ["a"]) == {}


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 3), st.integers(1, 20)), max_size=20), st.booleans())
def test_growing_a_matrix_never_changes_one_that_was_handed_out(steps, square):
    pairs = [(np.zeros((0, 0)), np.zeros((0, 0)))]
    for number, (which, dropped, count) in enumerate(steps, 1):
        array, expected = pairs[-1 - which % len(pairs) * (which % 2)]
        kept = max(len(array) - dropped, 0)
        more = np.full((count, kept + count if square else 3), float(number))
        whole = np.vstack([np.zeros((kept, more.shape[1])), more])
        old = np.s_[:kept, : kept if square else array.shape[1]]
        whole[old] = expected[old]
        pairs.append((grown(array[old], more), whole))
    assert all(np.array_equal(*pair) for pair in pairs)
