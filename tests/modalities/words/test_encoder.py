import sys

import numpy as np
import pytest

from edge.common.errors import InputError
from edge.modalities.words import encoder
from edge.modalities.words.reader import Reader
from tests.conftest import require


@pytest.fixture(scope="module")
def files():
    try:
        return encoder._from_hub()
    except InputError as error:
        require(False, f"MiniLM: {error}")


@pytest.fixture
def folder(files, tmp_path):
    for path in files:
        (tmp_path / path.name).symlink_to(path)
    return tmp_path


def test_it_reads_what_no_list_holds_and_a_folder_does_the_same(folder):
    reader = Reader("minilm")
    text = "A stranger with a crowbar was prowling round our garden at midnight"
    meaning = reader.read(text)
    assert (meaning.emotion, meaning.steps[2]) == ("fear", "encoder")
    assert Reader(str(folder)).read(text) == meaning
    for text in ("my best friend died", "I am not happy", "sad \ud800\0 " * 500):
        assert reader.read(text).valence.level == "low"
    for text in ("The train leaves at nine", "yes", "I went to the shop"):
        assert reader.read(text).valence.doubt == "uncertain"


def test_padding_does_not_change_a_vector(files):
    model = encoder.Encoder("minilm")
    np.testing.assert_allclose(
        model.embed(["Hi", encoder.PROBE])[0], model.embed(["Hi"])[0], atol=1e-5
    )


def test_another_model_is_refused(folder):
    vocabulary = folder / "tokenizer.json"
    text = vocabulary.read_text("utf-8")
    vocabulary.unlink()
    for word in ("storm", "afraid", "kindness"):
        text = text.replace(f'"{word}":', f'"{word}x":')
    vocabulary.write_text(text, "utf-8")
    with pytest.raises(InputError, match="not the model that the shipped weights"):
        Reader(str(folder))


def test_a_damaged_or_incomplete_folder_is_refused(folder):
    (folder / "model.onnx").unlink()
    with pytest.raises(InputError, match=r"has no onnx/model\.onnx"):
        Reader(str(folder))
    (folder / "model.onnx").write_text("half a download")
    with pytest.raises(InputError, match="Cannot load the encoder"):
        Reader(str(folder))
    with pytest.raises(InputError, match="is not a folder"):
        Reader(str(folder / "elsewhere"))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"install \"\.\[encoder\]"):
        Reader("minilm")
