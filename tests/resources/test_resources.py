import hashlib
import io
import json
import pickle
import shutil
import subprocess
import sys
import threading
import zipfile

import pytest

from wsd_tui.domain import WsdError
from wsd_tui.lexicon.index import Index
from wsd_tui.resources import installation, nltk_packages

TAGGER = "averaged_perceptron_tagger_eng"
WORDNET = [f"data.{pos}" for pos in ("noun", "verb", "adj", "adv")]
WORDNET += [f"{pos}.exc" for pos in ("noun", "verb", "adj", "adv")] + ["index.sense"]


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("WSD_TUI_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("WSD_TUI_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("WSD_TUI_NLTK_INDEX", (tmp_path / "mirror/index.xml").as_uri())
    monkeypatch.setattr(installation, "_nltk_folders", lambda: [tmp_path / "nltk_data"])
    monkeypatch.setattr(installation, "DEBIAN_WORDNET", tmp_path / "debian")


def write(folder, names, text="{}"):
    folder.mkdir(parents=True)
    for name in names:
        (folder / name).write_text(text)
    return folder


def tree(root, version="3.0"):
    write(root / "corpora/wordnet", WORDNET, f"  14 WordNet {version} Copyright")
    write(root / "corpora/semcor/brown1/tagfiles", ["br-a01.xml"])
    write(root / "taggers" / TAGGER, [f"{TAGGER}.{part}.json" for part in ("weights", "tagdict", "classes")])
    return root


def tagger_classes():
    return nltk_packages.read("tagger", installation.obtain("tagger"))[f"{TAGGER}.classes.json"]


def zipped(folder):
    archive = shutil.make_archive(folder, "zip", folder.parent, folder.name)
    shutil.rmtree(folder)
    return folder.with_name(archive.rpartition("/")[2])


def test_importing_is_light():
    modules = (
        "wsd_tui.resources.installation, wsd_tui.lexicon.catalogue, wsd_tui.metrics.scores, wsd_tui.metrics.agreement"
    )
    code = f"import sys, {modules}; print({{'nltk', 'scipy', 'sklearn', 'lxml'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_folders_and_zips_are_found(tmp_path):
    root = tree(tmp_path / "nltk_data")
    semcor = zipped(root / "corpora/semcor")
    assert (installation.find("wordnet"), installation.find("semcor")) == (root / "corpora/wordnet", semcor)
    assert json.loads(tagger_classes()) == {}


def test_damaged_copies_and_other_versions_give_way_to_debian(tmp_path):
    (tree(tmp_path / "nltk_data", "3.1") / "corpora/wordnet.zip").write_text("cut off")
    debian = write(tmp_path / "debian", WORDNET, "WordNet 3.0 Copyright")
    assert installation.find("wordnet") == debian
    (debian / "index.sense").unlink()
    assert installation.find("wordnet") is None
    assert "wordnet-sense-index" in installation.inventory()[0].remedy


@pytest.mark.parametrize("shape", ["environment", "zip", "zips in a zip"])
def test_install_from(tmp_path, shape):
    root = tree(tmp_path / "env/lib/nltk_data")
    if shape == "zips in a zip":
        zipped(root / "corpora/semcor")
    assert installation.install_from(tmp_path / "env" if shape == "environment" else zipped(root)) == [
        *installation.NAMES
    ]
    shutil.rmtree(tmp_path / "env")
    assert all(finding.where and not finding.remedy for finding in installation.inventory()[:3])
    assert nltk_packages.read("semcor", installation.find("semcor")) == {"br-a01.xml": b"{}"}


def test_bad_paths_install_nothing(tmp_path, monkeypatch):
    write(tmp_path / "other", ["notes.zip"])
    big = zipped(tree(tmp_path / "big"))
    monkeypatch.setattr(nltk_packages, "MAX_BYTES", 100)
    cases = {"missing": "not a readable", "other": "holds no", "other/notes.zip": "zip", big: "unpacks to"}
    for path, message in cases.items():
        with pytest.raises(WsdError, match=message):
            installation.install_from(tmp_path / path)
    assert not (tmp_path / "data").exists()


def test_the_old_tagger_is_converted_but_never_run(tmp_path):
    old = write(tmp_path / "env", []) / "averaged_perceptron_tagger.pickle"
    old.write_bytes(pickle.dumps((print, {}, set()), 2))
    with pytest.raises(WsdError, match="refers to 'print'"):
        installation.install_from(old.parent)
    old.write_bytes(pickle.dumps(({"bias": {"NN": 1.5}}, {"the": "DT"}, {"NN", "DT"}), 2))
    assert installation.install_from(old.parent) == ["tagger"]
    assert tagger_classes() == b'["DT", "NN"]'


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """NLTK's site as a folder. NLTK refuses servers on this machine, but reads its own data path."""
    import nltk

    folder = write(tmp_path / "mirror", [])
    monkeypatch.setattr(nltk.data, "path", [str(folder)])
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("semcor/br-a01.xml", "<s/>")
    (folder / "semcor.zip").write_bytes(data := content.getvalue())
    (folder / "index.xml").write_text(
        f'<nltk_data><packages><package id="semcor" subdir="corpora" unzip="0" size="{len(data)}" '
        f'unzipped_size="4" sha256_checksum="{hashlib.sha256(data).hexdigest()}" '
        f'checksum="{hashlib.md5(data).hexdigest()}" url="{folder.as_uri()}/semcor.zip"/>'
        "</packages></nltk_data>"
    )
    return folder


def test_a_download_shows_progress_and_happens_once(mirror):
    seen = []
    place = installation.obtain("semcor", lambda *step: seen.append(step))
    assert any(what == "Downloading SemCor" and done > 0 for what, done, _ in seen)
    shutil.rmtree(mirror)
    assert nltk_packages.read("semcor", installation.obtain("semcor")) == {"br-a01.xml": b"<s/>"}
    assert installation.find("semcor") == place


@pytest.mark.parametrize("broken", ["semcor.zip", "index.xml"])
def test_a_failed_download_leaves_nothing_and_gives_the_commands(mirror, broken):
    (mirror / broken).write_text("<html>Sign in")
    with pytest.raises(WsdError, match=r"conda-forge.*setup --from") as error:
        installation.obtain("semcor")
    assert "\n" not in str(error.value)
    assert not installation.data_folder().exists()


def test_a_silent_site_is_given_up(monkeypatch):
    over = threading.Event()
    monkeypatch.setattr("nltk.downloader.Downloader.incr_download", lambda *_: [over.wait()])
    monkeypatch.setattr(installation, "STALL_SECONDS", 0.05)
    with pytest.raises(WsdError, match=r"no answer.*apt-get install wordnet-base wordnet-sense-index"):
        installation.obtain("wordnet")
    over.set()


def test_a_folder_that_cannot_be_written_names_its_variable(tmp_path):
    (tmp_path / "data").write_text("in the way")
    (tmp_path / "cache").write_text("in the way")
    root = tree(tmp_path / "nltk_data")
    with pytest.raises(WsdError, match="WSD_TUI_DATA"):
        installation.install_from(root)
    with pytest.raises(WsdError, match="WSD_TUI_CACHE"):
        Index("anything", "stamp", list)


def test_licences_are_kept_with_the_copies(shared, tmp_path):
    installation.install_from(shared.parent / "nltk_data")
    for name in ("wordnet", "semcor"):
        with zipfile.ZipFile(installation.data_folder() / "corpora" / f"{name}.zip") as archive:
            assert b"Princeton" in archive.read(f"{name}/LICENSE")
