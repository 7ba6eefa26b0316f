"""The local embedder, on real models."""

import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from latewood.errors import InputError, ModelError
from latewood.models.checkpoint import in_folder, on_hub, read_config
from latewood.models.embedder import DEFAULT_MODEL, LocalEmbedder

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [
    "I moved to Lisbon last week.",
    "ok",
    "My sister's birthday is on Friday, and I still have no present.",
    "Which train did we take from Porto, and what did the tickets cost? " * 6,
]
EMBED = f"from latewood.models.embedder import LocalEmbedder; LocalEmbedder({SMALL!r}).embed(['hi'])"


@pytest.fixture(scope="module")
def default():
    return LocalEmbedder()


@pytest.fixture(scope="module")
def published():
    checkpoint = on_hub(SMALL)
    read_config(checkpoint)
    checkpoint.path("tokenizer.json")
    return checkpoint.path("model.safetensors").parent


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LATEWOOD_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(published, tmp_path, cache):
    yield Path(shutil.copytree(published, tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")


@pytest.fixture
def hub_down(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        yield {"HF_ENDPOINT": endpoint, "HF_HUB_CACHE": str(tmp_path / "hub"), "no_proxy": "127.0.0.1"}


def python(code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | env, capture_output=True, encoding="utf-8", timeout=300)


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_the_default_model_matches_meaning_across_languages(default):
    dog, chinese, tax = default.embed(["I have a dog.", "我养了一只狗。", "The tax return is due."])
    assert dog @ chinese > 0.8
    assert dog @ tax < 0.3


def test_any_string_gives_a_unit_vector(default):
    vectors = default.embed(["", " \n", "\0", "\ud83d", "word " * 200_000, "字" * 1_000_000, "x" * 1_000_000])
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert default.embed([]).shape == (0, 384)


@pytest.mark.parametrize("texts", ["one text", [None]])
def test_anything_but_a_list_of_strings_is_refused(default, texts):
    with pytest.raises(InputError):
        default.embed(texts)


def test_a_vector_does_not_depend_on_its_batch_or_thread(default):
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: LocalEmbedder().embed([text])[0], TEXTS * 3))
    np.testing.assert_array_equal(default.embed(TEXTS * 3), alone)


def test_the_conversion_agrees_with_a_published_float32_export():
    ours, theirs = (LocalEmbedder(name).embed(TEXTS) for name in (SMALL, "Xenova/all-MiniLM-L6-v2"))
    cosines = (ours * theirs).sum(axis=1)
    assert cosines.mean() > 0.985
    assert cosines.min() > 0.97


def test_e5_gets_its_prefixes():
    e5 = LocalEmbedder("intfloat/e5-small-v2")
    query, passage = e5.embed(TEXTS[:1], query=True)[0], e5.embed(TEXTS[:1])[0]
    assert 0.8 < query @ passage < 0.99


def test_pooling_prefixes_and_length_come_from_the_models_files(folder):
    edit(folder / "config_sentence_transformers.json", prompts={"query": "find: "})
    edit(folder / "sentence_bert_config.json", max_seq_length=8)
    edit(folder / "1_Pooling/config.json", pooling_mode_mean_tokens=False, pooling_mode_cls_token=True)
    embedder = LocalEmbedder(folder)
    np.testing.assert_array_equal(embedder.embed(["dogs"], query=True), embedder.embed(["find: dogs"]))
    np.testing.assert_array_equal(*embedder.embed(["a b c d e f dog", "a b c d e f tax"]))
    assert embedder.embed(["dogs"])[0] @ LocalEmbedder(SMALL).embed(["dogs"])[0] < 0.9


def test_a_name_costs_nothing(cache):
    code = (
        "import sys; from latewood.models.embedder import LocalEmbedder;"
        "print(LocalEmbedder().name, LocalEmbedder('all-MiniLM-L6-v2').name,"
        "*{'onnx', 'onnxruntime', 'huggingface_hub', 'tokenizers'} & set(sys.modules))"
    )
    assert python(code).stdout.split() == [DEFAULT_MODEL, SMALL]
    assert not cache.exists()


def test_a_folders_name_follows_its_content(folder, published):
    name = LocalEmbedder(folder).name
    assert name == LocalEmbedder(str(published)).name
    with (folder / "model.safetensors").open("rb+") as weights:
        weights.seek(-1_000_000, os.SEEK_END)
        weights.write(bytes(1_000_000))
    assert LocalEmbedder(folder).name != name


@pytest.mark.parametrize("model", [Path("missing"), "./missing", "a/b/c", "", "two words", "x" * 999])
def test_a_path_that_is_no_folder_is_refused(model):
    with pytest.raises(InputError, match="not a folder"):
        LocalEmbedder(model)


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("config.json", '{"model_type": "mpnet"}', "mpnet"),
        ("config.json", '{"architectures": ["BertForSequenceClassification"]}', "reranker"),
        ("config.json", "{", "Cannot read"),
        ("modules.json", '[{"type": "sentence_transformers.models.Dense"}]', "Dense"),
        ("1_Pooling/config.json", '{"pooling_mode_lasttoken": true}', "lasttoken"),
    ],
)
def test_an_unsupported_folder_is_refused_at_once(tmp_path, file, content, reason):
    (tmp_path / "1_Pooling").mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text('{"model_type": "bert"}')
    assert read_config(in_folder(tmp_path)).pooling == "mean"
    (tmp_path / file).write_text(content)
    with pytest.raises(InputError, match=reason):
        LocalEmbedder(tmp_path)


def test_embedders_of_one_model_share_what_was_loaded(default):
    assert LocalEmbedder()._loaded() is default._loaded()


def test_a_cached_model_loads_without_the_hub(hub_down):
    LocalEmbedder(SMALL).load()
    result = python(f"{EMBED}; import sys; assert 'huggingface_hub' not in sys.modules", **hub_down)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_first_use_with_the_hub_down_says_what_to_do(cache, hub_down):
    error = python(EMBED, **hub_down).stderr.splitlines()[-1]
    assert "ModelError: Cannot download" in error
    assert "embedder=False" in error


def test_processes_that_start_together_leave_one_whole_entry(published, cache):
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(python, [EMBED] * 2))
    assert [(result.returncode, result.stdout) for result in results] == [(0, "")] * 2
    assert len([entry for entry in (cache / "models").iterdir() if entry.is_dir()]) == 1


def test_a_damaged_entry_is_rebuilt_offline_from_the_download(published, cache):
    assert python(EMBED, HF_HUB_OFFLINE="1").returncode == 0
    (graph,) = cache.glob("models/*/model.onnx")
    whole = graph.read_bytes()
    graph.write_bytes(whole[:1000])
    result = python(EMBED, HF_HUB_OFFLINE="1")
    assert (result.returncode, result.stdout) == (0, "")
    assert graph.read_bytes() == whole


def test_a_download_is_found_offline_in_a_hub_cache_that_nothing_else_has_used(tmp_path):
    code = (
        "import huggingface_hub as hub; from latewood.models.checkpoint import on_hub, read_config;"
        f"read_config(on_hub({SMALL!r})); assert hub.try_to_load_from_cache({SMALL!r}, 'modules.json')"
    )
    assert python(code, HF_HUB_CACHE=str(tmp_path)).returncode == 0


def test_a_runtime_that_cannot_be_imported_is_not_blamed_on_the_model():
    LocalEmbedder(SMALL).load()
    error = python(f"import sys; sys.modules['onnxruntime'] = None; {EMBED}").stderr.splitlines()[-1]
    assert "ModelError: Cannot run" in error


def test_damaged_weights_are_a_model_error_and_leave_no_entry(folder, cache):
    os.truncate(folder / "model.safetensors", 1_000_000)
    with pytest.raises(ModelError, match="damaged"):
        LocalEmbedder(folder).load()
    assert not any(entry.is_dir() for entry in (cache / "models").iterdir())


def test_a_cache_that_cannot_be_written_is_a_model_error(cache):
    cache.write_text("a file, not a folder")
    with pytest.raises(ModelError, match="LATEWOOD_CACHE"):
        LocalEmbedder(SMALL).load()
