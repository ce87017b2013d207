import re
from xml.etree import ElementTree

import pytest

from edge.common.axes import Feeling
from edge.dialog.faces import BLENDSHAPES, FACES, ssml
from edge.dialog.policy import choose_face
from tests.conftest import ROOT
from tests.dialog.kit import Person


def test_the_blendshapes_are_in_live_link_order(data):
    sheet = (data.parent / "avatars.md").read_text()
    listed = ", ".join(re.findall(r"^- \d+–\d+: (.+)$", sheet, re.MULTILINE)).split(", ")
    assert list(BLENDSHAPES) == listed
    assert len(listed) == 52


@pytest.mark.parametrize("face", FACES)
def test_every_shape_of_a_face_reaches_the_wire(face):
    weights = dict(zip(BLENDSHAPES, FACES[face].blendshapes(0.5), strict=True))
    for shape, weight in FACES[face].shapes.items():
        names = [shape] if shape in weights else [f"{shape}Left", f"{shape}Right"]
        assert [weights.pop(name) for name in names] == pytest.approx([weight / 2] * len(names))
    assert not any(weights.values())


@pytest.mark.parametrize(
    ("arousal", "valence", "mirrored", "compassionate"),
    [
        ("high", "high", "happy_strong", "happy_strong"),
        ("low", "high", "happy_slight", "happy_slight"),
        ("high", "low", "angry_scared", "compassionate"),
        ("low", "low", "sad", "compassionate"),
        ("high", None, "attentive", "attentive"),
        ("low", None, "calm", "calm"),
        (None, "high", "happy_slight", "happy_slight"),
        (None, "low", "sad", "compassionate"),
        (None, None, "neutral", "neutral"),
    ],
)
def test_each_policy_has_a_face_for_every_feeling(arousal, valence, mirrored, compassionate):
    feeling = Feeling(arousal, valence)
    assert choose_face("mirror", feeling, answering=False) == mirrored
    assert choose_face("mirror", feeling, answering=True) == compassionate
    for answering in (False, True):
        assert choose_face("compassionate", feeling, answering=answering) == compassionate
        assert choose_face("neutral", feeling, answering=answering) == "neutral"


def test_text_stays_text_in_ssml():
    text = "</prosody><audio src='x'/> & more"
    prosody = ElementTree.fromstring(ssml(text, FACES["compassionate"], "en")).find("{*}prosody")
    assert (prosody.text, len(prosody)) == (text, 0)
    assert prosody.attrib == {"rate": "90%", "pitch": "-4%", "volume": "-2dB"}


@pytest.mark.parametrize(
    ("dialog", "language"),
    [({}, "en-US"), ({"script": ROOT / "examples" / "german" / "script.toml"}, "de")],
)
def test_a_responses_ssml_has_all_that_the_standard_requires_of_its_root(dialog, language):
    root = ElementTree.fromstring(Person(dialog=dialog).says("Hello.")["ssml"])
    assert root.tag == "{http://www.w3.org/2001/10/synthesis}speak"
    assert root.attrib == {"version": "1.1", "{http://www.w3.org/XML/1998/namespace}lang": language}
