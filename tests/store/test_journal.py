import errno
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tinydb import where

from wsd_tui import Project, WsdError
from wsd_tui.domain import Judgement, Sense, Word
from wsd_tui.store import journal, snapshot
from wsd_tui.store.events import Define, Judge, Merge, Retire, Undo
from wsd_tui.store.store import Store

WORD = Word("bank", "n")


def judge(key, sense="n:a", who="ann"):
    return Judge(word=WORD, judgement=Judgement(key, (sense,), annotator=who))


def keys(folder):
    return [event.judgement.item for event in Store(folder).events(Judge)]


def test_labels_answer_tinydb_queries(project, truth):
    project.label("en-p001", truth["en-p001"], note="odd")
    found = Project.open(project.folder).store.db.search(where("judgement").note == "odd")
    assert [each["annotator"] for each in found] == ["ann"]
    with pytest.raises(WsdError, match="never rewritten"):
        project.store.db.truncate()


def test_a_batch_cut_short_at_any_byte_is_all_or_nothing(tmp_path):
    store = Store(tmp_path)
    store.record([judge("1")], "ann")
    store.record([judge("2"), judge("3")], "ann")
    (path,) = (tmp_path / "journal").iterdir()
    content = path.read_bytes()
    for size in range(content.index(b"\n") + 1, len(content) - 1):
        path.write_bytes(content[:size])
        assert keys(tmp_path) == ["1"]
        assert not Store(tmp_path).journal.damage
    path.write_bytes(content[:-1])  # whole, but an editor has dropped its line feed
    assert keys(tmp_path) == ["1", "2", "3"]


def test_a_damaged_line_is_named_and_costs_only_itself(tmp_path):
    store = Store(tmp_path)
    for key in "123":
        store.record([judge(key)], "ann")
    (path,) = (tmp_path / "journal").iterdir()
    first, _, third = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(first + b"<<<<<<< \xff\n" + third)
    assert keys(tmp_path) == ["1", "3"]
    assert f"{path}:2" in Store(tmp_path).journal.damage[0]


@pytest.mark.parametrize("checkout", ["delete", "shorten", "folder"])
@pytest.mark.parametrize("then", ["label", "close"])
def test_a_checkout_under_a_writer_loses_nothing(tmp_path, checkout, then):
    store = Store(tmp_path)
    store.record([judge("1")], "ann")
    (path,) = (tmp_path / "journal").iterdir()
    old = path.read_bytes()
    store.record([judge("2")], "ann")
    shutil.rmtree(path.parent) if checkout == "folder" else path.unlink()
    if checkout == "shorten":
        path.write_bytes(old)
    store.record([judge("3")], "ann") if then == "label" else store.db.close()
    assert keys(tmp_path) == ["1", "2", "3"][: 2 + (then == "label")]


def test_a_failed_write_stores_nothing_and_the_next_works(tmp_path, monkeypatch):
    store = Store(tmp_path)
    store.record([judge("1")], "ann")

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(WsdError, match="No space left"):
        patch.setattr(os, "fsync", full)
        store.record([judge("2")], "ann")
    store.record([judge("3")], "ann")
    assert keys(tmp_path) == [event.judgement.item for event in store.events(Judge)] == ["1", "3"]


SENSES = st.sampled_from(["n:a", "n:b", "n:c"])
STEPS = st.one_of(
    st.builds(judge, st.sampled_from("123"), SENSES, st.sampled_from(["ann", "bob", "cy"])),
    st.builds(Merge, word=st.just(WORD), sense=SENSES, into=SENSES),
    st.builds(Retire, word=st.just(WORD), sense=SENSES),
    st.integers(0, 30),
)


@given(st.lists(STEPS, max_size=25), st.randoms(use_true_random=False))
def test_replay_in_any_order_and_twice_gives_the_live_state(steps, chance):
    def state(store):
        ledger = store.ledger(WORD)
        return ledger.labels, ledger.stale, sorted(ledger.disputed()), store.senses(WORD)

    live = Store(None)
    batches = [live.record([Define(word=WORD, sense=Sense(*WORD, name, id=f"n:{name}"))], "ann") for name in "abc"]
    for step in steps:
        if isinstance(step, int):
            live.record([Undo(targets=(batches[step % len(batches)],))], "ann")
        else:
            batches.append(live.record([step], "ann"))
        state(live)
    events = [*live.journal.events()] * 2
    chance.shuffle(events)
    copy = Store(None)
    for event in events:
        copy.adopt([event])
        state(copy)
    assert state(copy) == state(live)


@contextmanager
def small_snapshots():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snapshot, "RECENT", 2)
        patch.setattr(journal, "RECENT", 2)
        yield


@given(st.lists(st.tuples(STEPS, st.booleans()), min_size=8, max_size=25))
@small_snapshots()
def test_a_snapshot_changes_nothing(steps):
    def state(store):
        counts = store.asked("ann"), store.clock, [*store.lemmas()]
        return counts, store.ledger(WORD).labels, store.senses(WORD), store.fingerprint(WORD), [*store.latest()]

    with tempfile.TemporaryDirectory() as name:
        stale, store = Store(folder := Path(name)), Store(folder)
        batches = [store.record([Define(word=WORD, sense=Sense(*WORD, n, id=f"n:{n}"))], "ann") for n in "abc"]
        for step, late in steps:
            event = Undo(targets=(batches[step % len(batches)],)) if isinstance(step, int) else step
            batches.append((stale if late else Store(folder)).record([event], "ann"))
            store.refresh()
            assert state(Store(folder)) == state(store) == state(Store(folder, cached=False))
        (folder / "journal" / "copy.jsonl").write_bytes(b"".join(map(Path.read_bytes, folder.glob("journal/*"))))
        assert state(packed := Store(folder)) == state(store)
        assert packed.journal.snapshot.packed
        assert len(packed.db) == len(batches)


@pytest.mark.parametrize("change", ["delete", "shorten", "edit", "damage the cache"])
@small_snapshots()
def test_a_snapshot_never_outlives_the_files_it_was_made_of(tmp_path, change):
    store = Store(tmp_path)
    for key in "123456":
        store.record([judge(key)], "ann")
    assert keys(tmp_path) == [*"123456"]
    (path,), (cached,) = (tmp_path / "journal").iterdir(), (tmp_path / "cache" / "snapshots").iterdir()
    lines = path.read_bytes().splitlines(keepends=True)
    time.sleep(0.02)  # a file's times are no finer
    expected = {"delete": "", "shorten": "12", "edit": "723456", "damage the cache": "123456"}[change]
    if change == "delete":
        path.unlink()
    elif change == "damage the cache":
        cached.write_bytes(cached.read_bytes()[:-9] + b"x" * 9)
    else:
        path.write_bytes(b"".join(lines[:2]) if change == "shorten" else b"".join(lines).replace(b'"1"', b'"7"'))
    assert keys(tmp_path) == [*expected]


WRITER = """
import os, sys, uuid
from pathlib import Path
from wsd_tui.domain import Judgement, Word
from wsd_tui.store import journal, snapshot
from wsd_tui.store.events import Judge
from wsd_tui.store.store import Store

for _ in sys.stdin:
    if (child := os.fork()) == 0:
        os.write(1, b"pid %d\\n" % os.getpid())
        store = Store(Path(sys.argv[1]))
        while True:
            key = uuid.uuid4().hex[:16]
            store.record([Judge(word=Word("bank", "n"), judgement=Judgement(key, ("n:a",)))], "ann")
            os.write(1, key.encode() + b"\\n")
    os.waitpid(child, 0)
    os.write(1, b"dead\\n")
"""


def kill_writers(folder, kills):
    """Four writers at a time, each killed in the middle of its work. Returns the acknowledged keys."""
    command, pipe = [sys.executable, "-c", WRITER, str(folder)], subprocess.PIPE
    parents = [subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) for _ in range(4)]
    chance, acknowledged = random.Random(0), []
    for _ in range(kills // 4):
        for parent in parents:
            parent.stdin.write("go\n")
        children = [int(parent.stdout.readline().split()[1]) for parent in parents]
        acknowledged.append(parents[chance.randrange(4)].stdout.readline().strip())
        for child in children:
            time.sleep(chance.random() * 0.002)
            os.kill(child, signal.SIGKILL)
        for parent in parents:
            acknowledged += [line.strip() for line in iter(parent.stdout.readline, "dead\n")]
        assert not Store(folder).journal.damage
    for parent in parents:
        parent.communicate()
    return acknowledged


@pytest.mark.skipif(os.name != "posix", reason="it forks")
def test_four_writers_killed_200_times_lose_and_double_nothing(tmp_path):
    acknowledged = kill_writers(tmp_path, 200)
    stored = keys(tmp_path)
    assert len(acknowledged) >= 50
    assert set(acknowledged) <= set(stored)
    assert len(stored) == len(set(stored))


def test_a_label_and_the_name_of_its_new_file_are_synced_to_the_disk(tmp_path, monkeypatch):
    synced = {}

    def note(descriptor):
        status = os.fstat(descriptor)
        synced[status.st_ino] = status.st_size

    monkeypatch.setattr(os, "fsync", note)
    store = Store(tmp_path)
    for key in "12":
        store.record([judge(key)], "ann")
        (path,) = (tmp_path / "journal").iterdir()
        assert synced[path.stat().st_ino] == path.stat().st_size
    assert path.parent.stat().st_ino in synced
