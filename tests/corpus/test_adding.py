import json
import shutil

import pytest
from conftest import SAMPLES

from wsd_tui import Project, WsdError
from wsd_tui.domain import Word

BANK = Word("bank", "n")
TEXT = "The bank lent to other banks. We fished from the bank.\n\nShe gave the plan up. The bank was banking.\n"


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "news.txt").write_text(TEXT)
    return Project.create(tmp_path / "p", senses=SAMPLES / "en-senses.csv", encoder="none")


def item(text="The bank shut.", **more):
    start = text.index("bank")
    return {"text": text, "spans": [[start, start + 4]], "lemma": "bank", "pos": "n"} | more


def snapshot(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and "cache" not in p.parts}


def test_raw_text_gives_every_use_with_its_neighbours(empty, tmp_path):
    added = empty.add(tmp_path / "news.txt")
    assert added.hits["bank.n"] == {"bank": 3, "banks": 1}
    assert added.hits["give up.v"] == {"gave ... up": 1}
    fished = next(row for row in empty.export(everything=True) if "fished" in row["text"])
    assert fished["before"] == "The bank lent to other banks."


def test_adding_twice_adds_nothing_even_from_the_folder_that_holds_the_project(empty, tmp_path):
    empty.add(tmp_path / "news.txt")
    empty.label(empty.next(lemma="bank")[0]["id"], "money")
    before = snapshot(empty.folder)
    assert (empty.add(tmp_path).added, snapshot(empty.folder)) == (0, before)


def test_an_edited_file_moves_no_label(empty, tmp_path):
    empty.add(path := tmp_path / "news.txt")
    (fished,) = (row for row in empty.next(9) if "fished" in row["text"])
    empty.label(fished["id"], "river")
    path.write_text("A new bank opened.\n\n" + TEXT)
    assert empty.add(path).added == 1
    assert [(row["text"], row["sense"]) for row in empty.export()] == [(fished["text"], "river")]


def test_repeats_are_counted_asked_once_and_keep_their_ids(empty):
    added = empty.add([item(id="a"), item(id="b"), item()])
    assert (added.added, added.repeats, len(empty.next(5))) == (1, 2, 1)
    empty.label("b", "money")
    assert [row["id"] for row in empty.export()] == ["a", "b"]


def test_an_id_used_for_other_content_is_refused_unless_prefixed(empty):
    empty.add(item(id="1"))
    before = snapshot(empty.folder)
    others = [item("A bank rose.", id="2"), item("The bank fell.", id="1")]
    with pytest.raises(WsdError, match=r"item 2.*--id-prefix"):
        empty.add(others)
    assert snapshot(empty.folder) == before
    assert empty.add(others, id_prefix="x-").added == 2
    assert empty.label("x-1", "money") == 1


def test_a_sense_that_the_table_lacks_is_reported_with_its_line(empty, tmp_path):
    rows = [item(sense="money"), item("A bank rose.", sense="mony")]
    (path := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(WsdError, match=r"in.jsonl:2: bank.n has no sense 'mony'"):
        empty.add(path)
    assert not empty.store.words()
    added = empty.add(path, skip_bad=True)
    assert (added.added, added.labels, len(added.left_out)) == (1, 1, 1)


def test_a_dry_run_stores_nothing(empty, tmp_path):
    before = snapshot(empty.folder)
    assert empty.add(tmp_path / "news.txt", dry_run=True).added == 5
    assert snapshot(empty.folder) == before


@pytest.mark.parametrize("gold_first", [True, False])
def test_gold_is_never_in_the_pool_or_trained_on(empty, gold_first):
    steps = [([item(sense="money")], "gold"), ([item(sense="money"), item("A bank rose.")], "pool")]
    for rows, role in steps[:: 1 if gold_first else -1]:
        empty.add(rows, role=role)
    assert [row["text"] for row in empty.next(5)] == ["A bank rose."]
    assert empty.space.engine.trainer(BANK).training()[0] == []


def test_an_old_export_does_not_undo_a_later_label(empty):
    empty.add(item(id="a", sense="money"))
    old = empty.export()
    empty.label("a", "river")
    empty.add(old)
    assert empty.export()[0]["sense"] == "river"


def test_other_fields_are_kept_and_a_guess_is_no_label(empty):
    empty.add(item(id="a", genre={"name": "news"}, predicted="river", confidence=0.9))
    assert empty.export() == []
    empty.label("a", ["money", "store"])
    (row,) = empty.export()
    assert (row["genre"], row["sense"], "predicted" in row) == ({"name": "news"}, ["money", "store"], False)


def test_remove_takes_an_add_back_and_labels_return_with_it(empty, tmp_path):
    empty.add(item("A bank rose.", id="keep"))
    empty.add(path := tmp_path / "news.txt")
    (fished,) = (row for row in empty.next(9) if "fished" in row["text"])
    empty.label(fished["id"], "river")
    with pytest.raises(WsdError, match="--force"):
        empty.remove([path])
    assert empty.remove([path], force=True) == 5
    assert [row["id"] for row in Project.open(empty.folder).next(9)] == ["keep"]
    empty.add(path)
    assert [row["sense"] for row in empty.export()] == ["river"]


def test_forms_are_removed_and_added(empty, tmp_path):
    empty.add(tmp_path / "news.txt")
    assert empty.edit_forms(BANK, added=["Banking"], removed=["banks"]) == []
    assert empty.forms(BANK) == {"bank": 3, "banking": 1}
    assert len(empty.tag({"text": "Banking is what banks do."})) == 1


def test_an_unknown_part_of_speech_offers_every_sense_and_learns_from_the_known(tmp_path):
    (table := tmp_path / "s.csv").write_text("lemma,pos,sense\nbank,n,1\nbank,n,2\nbank,v,1\n")
    project = Project.create(tmp_path / "p", senses=table, encoder="none")
    project.add([item("The river bank fell.", sense="2"), item("Our bank lends cash.", sense="1")])
    project.add(item("They bank online.", pos="", id="u"))
    assert [sense.name for sense in project.senses("bank")] == ["1.n", "2", "1.v"]
    assert project.tag(item("The river bank fell again.", pos=""))[0]["predicted"] == "2"


def test_the_cache_can_be_deleted_or_damaged_at_any_time(project, truth):
    project.label([{"id": key, "sense": truth[key]} for key in list(truth)[:40]])
    expected = project.next(5), project.status(), project.tag(SAMPLES / "en-news.txt")
    for path in filter(lambda path: path.is_file(), (project.folder / "cache").rglob("*")):
        path.write_bytes(path.read_bytes()[:-9] + b"\xff" * 9)
    for _ in range(2):
        again = Project.open(project.folder, annotator="ann")
        assert (again.next(5), again.status(), again.tag(SAMPLES / "en-news.txt")) == expected
        shutil.rmtree(project.folder / "cache")


def test_a_failed_create_leaves_nothing_and_spares_what_was_there(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    with pytest.raises(WsdError):
        Project.create(tmp_path, senses="none", encoder="none", source=tmp_path / "absent.jsonl")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {".gitignore": "mine"}
    (tmp_path / "cache").mkdir()
    with pytest.raises(WsdError, match="take over its 'cache'"):
        Project.create(tmp_path, senses="none", encoder="none")


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "xlsx", "xml", "conllu", "json"])
def test_export_then_add_gives_the_same_items_and_labels(project, truth, tmp_path, suffix):
    project.label([{"id": key, "sense": truth[key]} for key in list(truth)[:30]])
    project.label("en-p100", outcome="not-word", note="=SUM(A1)")
    project.export(path := tmp_path / f"out.{suffix}")
    copy = Project.create(tmp_path / "copy", senses=SAMPLES / "en-senses.csv", encoder="none")
    copy.add(path)

    def essentials(rows):
        return sorted([row.get(name) for name in ("id", "text", "spans", "lemma", "sense", "outcome")] for row in rows)

    assert essentials(copy.export()) == essentials(project.export())


def test_a_sentence_rows_id_comes_back_and_takes_labels(empty):
    rows = [{"id": 7, "text": "The bank lent to a bank in spring."}]
    assert [row["id"] for row in empty.tag(rows)] == ["7", "7#2", "7#3"]
    empty.add(rows, lemmas="spring")
    assert (empty.add(rows).added, empty.add(rows).added) == (2, 0)
    assert empty.label(7, "season") + empty.label("7#3", "money") == 2


def test_labels_of_items_that_become_gold_are_reported_and_still_exported(empty):
    empty.add(item(sense="money"))
    assert "gold too" in empty.add(item(sense="money"), role="gold").notes[0]
    assert len(empty.export()) == 1


def test_a_sense_workbook_is_read_whole(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    for pos in "nv":
        sheet = book.create_sheet(pos)
        for row in (["Headword", "POS", "Sense"], ["bank", pos, "1"]):
            sheet.append(row)
    book.save(path := tmp_path / "senses.xlsx")
    assert Project.create(tmp_path / "p", senses=path, encoder="none").space.words() == [BANK, Word("bank", "v")]
