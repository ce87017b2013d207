import numpy as np
import onnx
import pytest

from edge.common.errors import InputError
from edge.config.settings import Words
from edge.dialog.repertoire import load_repertoire
from edge.engine.reading_words import reader_for
from edge.modalities.words.encoder import LINES, NETWORK, SHIPPED, TOKENIZER, Encoder
from edge.modalities.words.types import Context


@pytest.fixture
def folder(tmp_path):
    for name in (LINES, NETWORK, TOKENIZER):
        (tmp_path / name).symlink_to(SHIPPED / name)
    return tmp_path


def test_a_folder_reads_as_the_default_does(folder, read):
    text, bank = "A stranger was prowling round our garden at midnight", load_repertoire().bank
    assert reader_for(Words(encoder=str(folder)), bank).read(text) == read(text)


def test_the_stored_vectors_are_those_of_the_shipped_bank_and_network():
    """After a change to the bank, run: python -m models.fit_words.lines"""
    encoder, texts = Encoder(), load_repertoire().bank.texts
    with np.load(SHIPPED / LINES) as stored:
        assert stored["texts"].tolist() == texts
    for text, vector in zip(texts[::40], encoder.vectors(texts[::40]), strict=True):
        assert vector @ encoder.reply(text)[1] > 0.98


@pytest.mark.parametrize(("words", "seen"), [(3, 38), (30, 11), (41, 0), (90, 0)])
def test_a_longer_turn_is_read_with_less_of_the_earlier_ones(words, seen):
    (window,) = Encoder().turn("rain " * words, Context(("sun " * 60,), "And then?"))
    assert len(window.turn.columns) == words
    assert len(window.earlier.columns) == len(window.earlier.offsets) == seen


def test_a_damaged_incomplete_or_foreign_folder_is_refused(folder):
    (folder / NETWORK).unlink()
    with pytest.raises(InputError, match=r"has no reader\.onnx\. Leave words\.encoder out"):
        Encoder(folder)
    (folder / NETWORK).write_text("half a download")
    with pytest.raises(InputError, match="Cannot load the reader"):
        Encoder(folder)
    model = onnx.load(SHIPPED / NETWORK)
    onnx.helper.set_model_props(model, {"labels": "happy sad"})
    onnx.save(model, folder / NETWORK)
    with pytest.raises(InputError, match="trained for other labels"):
        Encoder(folder)
