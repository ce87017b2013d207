import pytest

from edge.dialog.faces import FACES, ssml

TEXT = 'Thirteen words take five seconds, and rate="5%" here is only one of them.'
STUB = """async (voices) => {
  Object.assign(window, { said: [], events: [], silenced: 0 });
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
  const value = voices && {
    getVoices: () => voices, speak: (utterance) => said.push(utterance), cancel: () => silenced++,
  };
  Object.defineProperty(window, "speechSynthesis", { value });
  window.speak = (await import("/voice.js")).speak;
}"""
SPEAK = """(response) => {
  window.cancel = speak(response, {
    onStart: () => events.push("start"), onEnd: () => events.push("end"),
  });
}"""


def speak(page, face_id="neutral"):
    page.evaluate(SPEAK, {"text": TEXT, "ssml": ssml(TEXT, FACES[face_id], "en-US")})


def events_after(page, milliseconds):
    page.clock.run_for(milliseconds)
    return page.evaluate("events")


@pytest.mark.parametrize(
    ("face_id", "prosody"),
    [("neutral", [1, 1, 0.8]), ("sad", [0.85, 0.92, 0.566]), ("happy_strong", [1.1, 1.1, 1])],
)
def test_the_text_goes_to_a_local_english_voice_with_its_prosody(page, face_id, prosody):
    voices = [("de-DE", True), ("en-US", False), ("en_GB", True)]
    page.evaluate(STUB, [{"lang": lang, "localService": is_local} for lang, is_local in voices])
    speak(page, face_id)
    (said,) = page.evaluate("said")
    assert (said["text"], said["voice"]["lang"]) == (TEXT, "en_GB")
    assert [said["rate"], said["pitch"], said["volume"]] == pytest.approx(prosody, abs=0.001)


def test_no_text_goes_to_an_online_voice_unless_that_is_allowed(page):
    page.evaluate(STUB, [{"lang": "en-US", "localService": False}])
    speak(page)
    assert (events_after(page, 10_000), page.evaluate("said")) == (["start", "end"], [])
    page.evaluate("speak({ text: 'Hello', ssml: '' }, { mayGoOnline: true }) && null")
    assert [said["text"] for said in page.evaluate("said")] == ["Hello"]


def test_a_working_voice_sets_the_pace_and_ends_once(page):
    page.evaluate(STUB, [])
    speak(page)
    page.evaluate("said[0].onstart()")
    assert events_after(page, 9000) == ["start"]
    page.evaluate("said[0].onend()")
    assert events_after(page, 0) == ["start", "end"]
    page.evaluate("said[0].onerror(), cancel()")
    assert events_after(page, 60_000) == ["start", "end"]
    assert page.evaluate("silenced") == 0


@pytest.mark.parametrize(
    ("voices", "event", "end_ms"),
    [(None, "", 5000), ([], "onerror", 5000), ([], "", 7000), ([], "onstart", 12_000)],
    ids=["no synthesis", "no voice", "no events", "no end"],
)
def test_without_a_working_voice_it_ends_when_the_words_would(page, voices, event, end_ms):
    page.evaluate(STUB, voices)
    speak(page)
    if event:
        page.evaluate(f"said[0].{event}()")
    assert events_after(page, end_ms - 100) == ["start"]
    assert events_after(page, 200) == events_after(page, 60_000) == ["start", "end"]


def test_a_cancel_or_the_next_response_silences_it(page):
    page.evaluate(STUB, [])
    speak(page)
    speak(page)
    assert page.evaluate("[events, silenced]") == [["end"], 1]
    page.evaluate("cancel(), cancel(), said[0].onerror(), said[1].onstart()")
    assert events_after(page, 60_000) == ["end", "end"]
    assert page.evaluate("silenced") == 2
