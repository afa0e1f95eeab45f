import csv
import json
import os
import subprocess
import sys
import xml.etree.ElementTree as ET

import pytest
from conftest import SAMPLES, absent, answer

from wsd_tui import Project, WsdError

POOL, GOLD, TABLE = (SAMPLES / f"en-{name}" for name in ("pool.jsonl", "gold.jsonl", "senses.csv"))


@pytest.fixture
def here(project, cli):
    return lambda *arguments, **options: cli(*arguments, "--project", project.folder, "--annotator", "ann", **options)


def test_the_scripted_loop(cli, truth):
    cli("init", "wsd-project", "--senses", TABLE, "--encoder", "none")
    assert "bank.n: 60 uses (bank 48, banks 12)" in cli("add", POOL, "--without-labels").stdout
    rows = cli("next", "--count", 80).rows()
    cli("label", "-", stdin="\n".join(json.dumps(row | {"sense": truth[row["id"]]}) for row in rows))
    (status,) = cli("status", "--json").rows()
    assert (status["items"], status["labelled"]) == (270, 80)
    assert status["accuracy"]["low"] < status["accuracy"]["estimate"] < status["accuracy"]["high"]
    assert {row["id"]: row["sense"] for row in cli("export").rows()} == {row["id"]: truth[row["id"]] for row in rows}
    tagged = cli("tag", GOLD).rows()
    assert [row["id"] for row in tagged] == [json.loads(line)["id"] for line in GOLD.read_text("utf-8").splitlines()]
    assert not any("sense" in row for row in tagged)
    assert cli("tag", GOLD, "--format", "key").stdout.startswith(f"{tagged[0]['id']} ")
    assert {row["predicted"] for row in cli("tag", GOLD, "--threshold", 1).rows()} == {None}


def test_help_imports_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "wsd_tui", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "scipy", "sklearn", "nltk", "onnxruntime", "textual", "tokenizers"}


def test_refusals_are_one_line_and_wrong_usage_is_2(here, cli, project):
    for arguments, cause in [
        (["add", "absent.txt"], "absent.txt"),
        (["label", "nobody", "money"], "no item 'nobody'"),
        (["annotate"], "needs a terminal"),
        (["export", "-o", project.folder / "wsd.toml", "--force"], "keeps its own data"),
        (["next", "--lemma", "tree"], "no lemma 'tree'"),
    ]:
        (line,) = here(*arguments, code=1).stderr.splitlines()
        assert cause in line
    assert "wsd-tui init" in cli("status", code=1).stderr
    here("label", "en-p001", code=2)
    cli("init", "x", "--audit-share", "15", code=2)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 2", "format = 3", "newer wsd-tui"),
        ("audit_share", "audit_shar", "unknown setting `audit_shar`"),
        ('audit_share = "auto"', "audit_share = 15", "audit_share"),
        ('language = "en"', "language = en", "line 2"),
        ('learner = "default"', 'learner = "os:system"', "not among the installed learners"),
    ],
)
def test_a_mistyped_or_newer_wsd_toml_is_named(here, project, old, new, cause):
    path = project.folder / "wsd.toml"
    path.write_text(path.read_text().replace(old, new))
    assert cause in here("next", code=1).stderr


def test_opening_a_project_runs_nothing_from_it(project):
    (project.folder / "model").mkdir()
    project.configure(analyser=f"spacy:{project.folder / 'model'}")
    with pytest.raises(WsdError, match="could have come with the project"):
        Project.open(project.folder)


def test_without_the_encoder_commands_that_report_refuse(cli, tmp_path):
    offline = os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
        "WSD_TUI_CACHE": str(tmp_path),
    }
    cli("init", "--senses", TABLE, env=offline)
    cli("add", POOL, "--without-labels", env=offline)
    for command in (["next"], ["tag", GOLD], ["status"], ["evaluate", GOLD]):
        done = cli(*command, code=1, env=offline)
        assert (done.stdout, "--encoder none" in done.stderr) == ("", True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs /dev/full")
def test_a_closed_pipe_is_quiet_and_a_full_disk_is_one_line(project):
    command = f"{sys.executable} -m wsd_tui export --all -p {project.folder}"
    assert subprocess.run(f"{command} | true", shell=True, capture_output=True).stderr == b""
    full = subprocess.run(f"{command} > /dev/full", shell=True, capture_output=True, text=True)
    assert (full.returncode, full.stderr.count("\n"), "No space" in full.stderr) == (1, 1, True)


def test_an_add_that_is_killed_changes_nothing(project, here):
    script = "import os, sys, wsd_tui; p = wsd_tui.Project.open(sys.argv[1]); "
    script += "p.space.record = lambda *a, **k: os._exit(9); p.add(sys.argv[2])"
    assert subprocess.run([sys.executable, "-c", script, project.folder, SAMPLES / "en-news.txt"]).returncode == 9
    assert here("status", "--json").rows()[0]["items"] == 270
    assert "Added 43" in here("add", SAMPLES / "en-news.txt").stdout


def test_doctor_names_damage_and_rebuilds_the_cache(here, project):
    (project.folder / "cache" / "junk").write_text("x")
    here("doctor", "--rebuild")
    assert not (project.folder / "cache" / "junk").exists()
    path = next(project.folder.glob("items/bank*/*.jsonl"))
    path.write_text("broken\n")
    assert str(path) in "".join(row["remedy"] for row in here("doctor", "--json", code=1).rows()[0])
    here("remove", "--lemma", "bank.n")
    here("doctor")


def test_evaluate_on_gold_and_by_folds(here, project, truth):
    project.label({"id": key, "sense": sense} for key, sense in truth.items())
    (found,) = here("evaluate", GOLD, "--json").rows()
    gold = {row["id"]: row["sense"] for row in map(json.loads, GOLD.read_text("utf-8").splitlines())}
    assert found["accuracy"] == sum(row["predicted"] == gold[row["id"]] for row in project.tag(GOLD)) / 90
    assert set(found["baselines"]) == {"first sense", "commonest sense", "source only"}
    assert "5-fold cross-validation, 270 items" in here("evaluate").stdout
    assert project.evaluate(POOL).accuracy < 0.9  # its own training items are each left out


def test_simulate_draws_the_papers_figures(cli, tmp_path):
    common = [
        "simulate",
        POOL,
        "--test",
        GOLD,
        "--senses",
        TABLE,
        "--preset",
        "ims",
        "--analyser",
        "plain",
        "--seeds",
        2,
    ]
    text = cli(*common, "--figure", 1, "-o", "one.svg", "-o", "one.csv").stdout
    assert all(name in text for name in ("AUGMENT", "in-domain only", "source + in-domain", "t-test"))
    assert len(ET.parse(tmp_path / "one.svg").findall("{*}polyline")) == 3
    assert len(list(csv.DictReader((tmp_path / "one.csv").open(encoding="utf-8-sig")))) == 33
    (figure,) = cli(*common, "--figure", 3, "--top", 2, "--top", 4, "--rounds", 3, "--json").rows()
    assert {c["name"]: c["points"][-1]["labels"] for c in figure["curves"]} == {
        "ims, top 2": 6,
        "ims, top 4": 12,
        "random, top 4": 12,
    }
    assert not (tmp_path / "wsd-project").exists()


def test_tune_finds_the_one_plugin_with_the_signal(tmp_path, cli):
    import random

    chance, rows = random.Random(0), []
    for _ in range(120):
        sense = chance.choice("ab")
        words = [f"w{chance.randrange(30)}" for _ in range(7)]
        words[3] = "bank"
        tokens, start = [], 0
        for place, word in enumerate(words):  # only the tag of the subject tells the sense
            tag = sense.upper() if place == 0 else chance.choice("AB")
            tokens.append(
                {
                    "start": start,
                    "end": start + len(word),
                    "tag": tag,
                    "head": -1 if place == 3 else 3,
                    "dep": "nsubj" if not place else "dep",
                }
            )
            start += len(word) + 1
        rows.append(
            {
                "text": " ".join(words),
                "spans": [[tokens[3]["start"], tokens[3]["end"]]],
                "lemma": "bank",
                "tokens": tokens,
                "sense": sense,
            }
        )
    project = Project.create(tmp_path / "wsd-project", senses="none", encoder="none", relations="none")
    project.configure(features=["words:window=5"])
    project.add(rows)
    ((found,),) = cli("tune", "--json").rows()
    assert found["kept"]
    assert found["tuned"] > 0.95 > 0.7 > found["untuned"]
    assert any(spec.startswith("functions:") and "show=tags" in spec for spec in found["specs"])
    assert cli("evaluate", "--json").rows()[0]["accuracy"] > 0.95


def test_features_prints_the_table_and_an_items_features(here, project, truth):
    answer(project, truth, 20, lemma="bank")
    names = [row["name"] for row in here("features", "--json").rows()[0]["bank.n"]]
    assert {"ims", "words:window=5", "best of all combined", "in use"} <= set(names)
    (why,) = here("features", "--item", project.next(lemma="bank")[0]["id"], "--json").rows()
    assert (len(why["nearest"]), list(why["features"])) == (5, ["ims"])
    assert "needs a parse" in here("features", "bank", "--use", "functions", code=1).stderr


def test_concordance_senses_and_the_report(here, project, tmp_path):
    lines = here("concordance", "bank", "--sort", "right", "--json").rows()
    rights = [line["right"].split()[0] for line in lines if line["right"].startswith(" ")]
    assert rights.index("and") < rights.index("of")
    here("concordance", "bank", "--filter", "bank of", "--label", "row")
    here("senses", "rename", "bank", "row", "=array")
    here("senses", "report", "bank", "-o", "report.csv")
    (row,) = (
        row for row in csv.DictReader((tmp_path / "report.csv").open(encoding="utf-8-sig")) if "array" in row["sense"]
    )
    assert (row["sense"], row["labels"], "[[bank]] of" in row["example 1"]) == ("'=array", "8", True)
    assert float(row["low"]) <= float(row["frequency"]) <= float(row["high"])
    here("undo")
    here("undo")
    assert project.export() == []


def test_a_cluster_gives_the_same_output_and_resumes(here, project, truth, tmp_path):
    try:
        from distributed import LocalCluster
    except ImportError:
        absent("the dask extra is not installed")
    from wsd_tui import Tagger
    from wsd_tui.tagging.cluster import tag_on_cluster

    answer(project, truth, 10)
    (folder := tmp_path / "in").mkdir()
    for n, paragraph in enumerate((SAMPLES / "en-news.txt").read_text("utf-8").split("\n\n")):
        (folder / f"{n}.txt").write_text(paragraph, "utf-8")
    (folder / "scan.pdf").write_bytes(b"%PDF-1.7\n\x00\x01")
    (tmp_path / "rows.jsonl").write_text('{"text": "The bank shut."}\n{oops\n')
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        address, parts = cluster.scheduler_address, tmp_path / "parts"
        alone, spread = (
            here("tag", "in", "rows.jsonl", "--skip-bad", *more) for more in ([], ["--scheduler", address])
        )
        notes = [[line for line in run.stderr.splitlines() if "Left out" in line] for run in (alone, spread)]
        assert spread.stdout == alone.stdout and notes[0] == notes[1] and len(notes[0]) == 2
        here("export", "--model", "tagger")
        shipped = here("tag", "in", "rows.jsonl", "--skip-bad", "--model", "tagger", "--scheduler", address)
        assert shipped.stdout == alone.stdout

        def kill_a_worker(what, done, total):
            if what == "Tagging files" and done == 1:
                os.kill(cluster.workers[0].pid, 9)

        expected = list(Tagger(project).stream(folder))
        watched = Project.open(project.folder, progress=kill_a_worker)
        interrupted = tag_on_cluster(address, project.folder, Tagger(watched), [folder], parts)
        next(interrupted)
        lost, *kept = sorted(parts.glob("*/[!.]*"))
        assert list(tag_on_cluster(address, project.folder, Tagger(project), [SAMPLES / "en-news.txt"], parts))
        lost.unlink()
        times = [path.stat().st_mtime_ns for path in kept]
        resumed = tag_on_cluster(address, project.folder, Tagger(project), [folder], parts)
        first = next(resumed)
        assert [path.stat().st_mtime_ns for path in kept] == times
        assert [first, *resumed] == expected and not parts.exists()


def test_tagging_on_all_cores_gives_what_one_process_does(here, project, truth, tmp_path):
    answer(project, truth, 10)
    sentences = [json.loads(line)["text"] for line in POOL.read_text("utf-8").splitlines()]
    rows = [{"id": f"s{n // 3}", "text": f"{n}: {sentences[n % len(sentences)]}"} for n in range(9000)]
    (tmp_path / "in.jsonl").write_text(text := "\n".join(map(json.dumps, rows)))
    expected = project.tag(tmp_path / "in.jsonl")
    assert len({row["id"] for row in expected}) == len(expected) > 8000
    with (tmp_path / "in.jsonl").open() as redirected:
        command = [sys.executable, "-m", "wsd_tui", "tag", "-", "-p", project.folder, "--format", "key"]
        keys = subprocess.run(command, stdin=redirected, capture_output=True, text=True, check=True).stdout
    assert keys.splitlines() == [f"{row['id']} {row['predicted'].replace(' ', '_')}" for row in expected]
    (tmp_path / "in.jsonl").write_text(text + "\n{oops")
    assert "in.jsonl:9001" in here("tag", "in.jsonl", "-o", "out.jsonl", code=1).stderr
    assert not (tmp_path / "out.jsonl").exists()
    assert here("tag", "in.jsonl", "--format", "key", code=1).stdout == keys


def test_a_retraining_script_can_be_run_again(here, tmp_path):
    (news := tmp_path / "news").mkdir()
    (news / "a.txt").write_text("The bank is shut.")
    (news / "meta.json").write_text('{"id": 3, "crawled": "today"}')
    for _ in range(2):
        here("export", "--model", "tagger", "--force")
        done = here("tag", "--model", "tagger", "news", "-o", "news/tagged.csv", "--force")
        assert "Tagged 1 item." in done.stderr
        assert "meta.json" in done.stderr
    (tmp_path / "tagger" / "notes.txt").write_text("mine")
    here("export", "--model", "tagger", "--force", code=1)
    assert (tmp_path / "tagger" / "notes.txt").exists()
    assert "current folder" in here("export", "--model", ".", "--force", code=1).stderr


def test_a_renumbered_sense_is_pointed_out_and_names_match_in_any_normal_form(here, project, tmp_path):
    (tmp_path / "s.csv").write_text(TABLE.read_text("utf-8").replace("bank,n,river,", "bank,n,Böschung,"), "utf-8")
    advice = f"senses merge bank.n river 'Böschung' --project {project.folder}"
    assert advice in here("senses", "import", "s.csv").stderr
    here("label", "en-p154", "Bo\u0308schung")
    assert project.export()[0]["sense"] == "Böschung"


def test_many_senses_are_retired_as_one_step(here, project):
    before = project.senses("bank.n")
    here("senses", "retire", "bank.n", "river", "no such", code=1)
    assert project.senses("bank.n") == before
    assert "Retired 'river', 'row'" in here("senses", "retire", "bank.n", "river", "row").stderr
    assert project.senses("bank.n") == [sense for sense in before if sense.name not in ("river", "row")]
    here("undo")
    assert project.senses("bank.n") == before
