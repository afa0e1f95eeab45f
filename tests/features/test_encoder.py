import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import numpy as np
import pytest
from conftest import absent, need_encoder
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from wsd_tui.domain import EncoderUnavailable, Item, WsdError, quiet
from wsd_tui.features.encoder import cache as encoder_cache
from wsd_tui.features.encoder.weights import ENGLISH, FAST, MULTILINGUAL, choose_encoder
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.settings import Settings

LETTERS = "abcdefghijklmnopqrstuvwxyz[]"
VOCABULARY = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
SHAPE = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4, "num_hidden_layers": 3}


def write_tokenizer(folder):
    tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(VOCABULARY)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    tokenizer.add_special_tokens(VOCABULARY[:4])
    tokenizer.enable_truncation(8)
    tokenizer.save(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    return tokenizer


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A small BERT with random weights."""
    folder, rng = tmp_path_factory.mktemp("bert"), np.random.default_rng(0)
    shapes = {f"embeddings.{name}_embeddings.weight": (80, 32) for name in ("word", "position", "token_type")}
    shapes |= {"embeddings.LayerNorm.gamma": (32,), "embeddings.LayerNorm.beta": (32,)}
    parts = {f"attention.{name}": (32, 32) for name in ("self.query", "self.key", "self.value", "output.dense")}
    parts |= {"intermediate.dense": (64, 32), "output.dense": (32, 64)}
    parts |= {"attention.output.LayerNorm": (32,), "output.LayerNorm": (32,)}
    for layer in range(3):
        for name, shape in parts.items():
            shapes |= {f"encoder.layer.{layer}.{name}.weight": shape, f"encoder.layer.{layer}.{name}.bias": shape[:1]}
    tensors = {f"bert.{name}": rng.normal(len(s) == 1, 0.2, s).astype(np.float32) for name, s in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", "hidden_act": "gelu", **SHAPE}))
    write_tokenizer(folder)
    return folder


@pytest.fixture(scope="module")
def small(folder, tmp_path_factory):
    return encoder_cache.load(choose_encoder(str(folder), "en"), tmp_path_factory.mktemp("cache"), False, quiet)


def settings_for(choice):
    return Settings(**choice.settings())


@pytest.mark.parametrize("family", ["bert", "mpnet", "xlm-roberta"])
def test_the_graph_computes_what_transformers_does(family, tmp_path):
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, vocab_size=64, initializer_range=0.2, **SHAPE)
    model = transformers.AutoModel.from_config(config).eval()
    for name, parameter in model.named_parameters():
        if parameter.ndim == 1:
            parameter.data.normal_(float(name.endswith("weight")), 0.2)
    model.save_pretrained(tmp_path)
    text = "the quick brown fox jumps over the lazy dog and then runs back into the woods"
    ids = torch.tensor([write_tokenizer(tmp_path).encode(text).ids])
    assert 60 < ids.shape[1] <= 66  # one window, nearly full
    states = model(ids, output_hidden_states=True).hidden_states
    expected = torch.stack([states[2][0, 4:9].mean(0), states[1][0, 1:-1].mean(0)]).detach().numpy()

    choice, items = choose_encoder(str(tmp_path), "en"), [Item(text, ((4, 9),), "quick")]
    exact = encoder_cache.build(tmp_path, choice, tmp_path / "exact", exact=True).raw(items)[0]
    rounded = encoder_cache.build(tmp_path, choice, tmp_path / "rounded").raw(items)[0]
    assert np.abs(exact - expected).max() < 0.002
    assert np.abs(rounded - expected).max() < 0.1


@st.composite
def items(draw):
    text = draw(st.text("abc de[]é😀\x00", min_size=2, max_size=150))
    cuts = sorted(draw(st.sets(st.integers(0, len(text)), min_size=2, max_size=4)))
    return Item(text, tuple(zip(cuts[::2], cuts[1::2], strict=False)), "x")


@given(batch=st.lists(items(), min_size=1, max_size=6))
def test_a_vector_does_not_depend_on_its_batch(small, batch):
    batch += [Item(item.text, ((0, 1),), "y") for item in batch]
    batch += [Item(item.text.replace("a", "b"), item.spans, "z") for item in batch]
    together = small.encode(batch)
    assert np.isfinite(together).all()
    assert np.array_equal(together, np.concatenate([small.encode([item]) for item in batch]))


def test_each_far_apart_span_is_read_in_its_own_context(small):
    def vector(first, middle, last):
        text = f"x {first} {'a ' * 100}{middle} {'a ' * 100}{last} y"
        return small.encode([Item(text, ((0, 1), (len(text) - 1, len(text))), "x y")])

    assert np.array_equal(vector("b", "b", "b"), vector("b", "c", "b"))
    assert not np.array_equal(vector("b", "b", "b"), vector("c", "b", "b"))
    assert not np.array_equal(vector("b", "b", "b"), vector("b", "b", "c"))


def test_a_control_token_in_a_sentence_is_text(small):
    upper, lower = small.encode([Item(text, ((0, 1),), "a") for text in ("a [SEP] b", "a [sep] b")])
    assert np.array_equal(upper, lower)


def test_auto_depends_on_the_language():
    assert (choose_encoder("auto", "en"), choose_encoder("auto", "de")) == (ENGLISH, MULTILINGUAL)
    assert choose_encoder("none", "en").name == "none"
    assert choose_encoder("fast", "en") == choose_encoder(ENGLISH.name, "de") == FAST


def test_unusable_folders_are_refused_with_the_cause(folder, tmp_path):
    with pytest.raises(WsdError, match="no such folder"):
        choose_encoder(str(tmp_path / "absent"), "en")
    with pytest.raises(WsdError, match=r"must hold config\.json"):
        choose_encoder(str(tmp_path), "en")
    copy = shutil.copytree(folder, tmp_path / "copy")
    choice = choose_encoder(str(copy), "en")
    encoder_cache.load(choice, tmp_path, False, quiet)
    (copy / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(EncoderUnavailable, match="has changed"):
        encoder_cache.load(choice, tmp_path, False, quiet)
    with pytest.raises(EncoderUnavailable, match="damaged"):
        encoder_cache.load(choose_encoder(str(copy), "en"), tmp_path, False, quiet)
    (copy / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(EncoderUnavailable, match="cannot be run"):
        choose_encoder(str(copy), "en")


def test_a_damaged_build_is_made_again(folder, small, tmp_path):
    choice, item = choose_encoder(str(folder), "en"), Item("a bank", ((2, 6),), "bank")
    built = tmp_path / "encoders" / encoder_cache.fingerprint(choice)
    encoder_cache.build(folder, choice, built)
    (built / "graph.onnx").write_bytes(b"")
    assert np.array_equal(encoder_cache.load(choice, tmp_path, False, quiet).encode([item]), small.encode([item]))


def test_cached_vectors_are_the_same_and_need_no_encoder(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("WSD_TUI_CACHE", str(tmp_path / "user"))
    settings = settings_for(choose_encoder(str(folder), "en"))
    uses = [Item(f"a bank {letter}", ((2, 6),), "bank") for letter in "abca"] + [Item("a b", ((0, 1),), "a")]
    fresh = Featuriser(settings, None).rows(uses, ["encoder"], keep=False).dense
    Featuriser(settings, tmp_path / "one").rows(uses[:2], ["encoder"], common=True)
    Featuriser(settings, tmp_path / "two").rows(uses[2:], ["encoder"])
    monkeypatch.delattr(encoder_cache, "load")
    second = Featuriser(settings, tmp_path / "two")
    assert np.array_equal(second.rows(uses[:2], ["encoder"], common=True).dense, fresh[:2])
    assert np.array_equal(second.rows(uses[2:], ["encoder"]).dense, fresh[2:])


def test_the_hub_is_asked_once_with_progress(folder, tmp_path, monkeypatch):
    from huggingface_hub import constants

    requests, steps = [], []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            path = folder / self.path.rpartition("/")[2]
            known = self.path.startswith("/some/model/resolve/")
            known |= self.path.startswith("/old/model/") and path.suffix == ".json"
            self.send_response(200 if known else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", f'"{path.stem}"')
            self.send_header("Content-Length", str(path.stat().st_size if known else 0))
            self.end_headers()
            if known and self.command == "GET":
                self.wfile.write(path.read_bytes())

        do_GET = do_HEAD

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)  # as people write "never"
        monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 10**9)
        try:
            with pytest.raises(EncoderUnavailable, match=r"answered 404.*--encoder none"):
                choose_encoder("other/model", "en")
            with pytest.raises(EncoderUnavailable, match=r"it has no model\.safetensors"):
                choose_encoder("old/model", "en")
            choice = choose_encoder("some/model", "en")
            assert choice == ("some/model", "a" * 40, 2, "")
            requests.clear()
            with pytest.raises(EncoderUnavailable, match="not been downloaded"):
                encoder_cache.load(choice, tmp_path / "one", False, quiet)
            assert not requests
            encoder_cache.load(choice, tmp_path / "one", True, lambda what, *_: steps.append(what))
            assert requests and steps[0].startswith("Downloading")
            requests.clear()
            encoder_cache.load(choice, tmp_path / "two", True, quiet)
            assert not requests
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("error", "reason"),
    [(TypeError("no tqdm_class"), "TypeError.*no tqdm_class"), (ConnectionError(), "cannot be reached")],
)
def test_only_the_network_is_blamed_on_the_hub(monkeypatch, error, reason):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", mock.Mock(side_effect=error))
    with pytest.raises(EncoderUnavailable, match=reason):
        choose_encoder("no/model", "en")


@pytest.mark.parametrize("choice", [ENGLISH, FAST])
def test_the_english_encoders_tag_from_glosses_alone(choice):
    from wsd_tui.domain import Sense, Word
    from wsd_tui.learning import scorer
    from wsd_tui.learning.task import prepare

    assert scorer.shipped(encoder_cache.fingerprint(FAST)), "the vectors changed: train the scorer again"
    settings = settings_for(choice)
    featuriser = Featuriser(settings, None)
    try:
        featuriser.load_encoder()
    except EncoderUnavailable as error:
        absent(str(error))
    glosses = ["a tall bird that wades in marshes", "a machine that lifts heavy loads", ""]
    senses = [Sense("crane", "n", str(n), gloss, id=f"s:{n}") for n, gloss in enumerate(glosses)]
    texts = ["A crane was nesting among the reeds.", "A crane hoisted the steel beams onto the roof."]
    model = prepare(Word("crane", "n"), senses, [], [], featuriser, ["encoder"], settings).fit(
        featuriser.rows([], []), []
    )
    rows = featuriser.rows([Item(text, ((2, 7),), "crane", "n") for text in texts], ["encoder"])
    assert model.probabilities(rows).argmax(axis=1).tolist() == [0, 1]


def test_the_multilingual_encoder_tells_a_verb_from_a_noun(tmp_path):
    from wsd_tui import Project

    need_encoder(MULTILINGUAL)
    (table := tmp_path / "senses.csv").write_text("lemma,pos,sense\nmarche,n,a\nmarche,n,b\n")
    project = Project.create(tmp_path / "p", language="fr", senses=table)
    rows = project.tag([{"text": "Il marche vite dans la rue."}, {"text": "La marche a duré deux heures."}])
    assert [bool(row["predicted"]) for row in rows] == [False, True]
