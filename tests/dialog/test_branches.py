"""Scripts that interview and coach. All of the utterances here are model-written."""

import pytest

from edge.cli.utterances import Agent
from edge.common.errors import InputError
from edge.config.loading import load_config
from edge.config.settings import Config
from edge.dialog.phrases import commands_in
from edge.dialog.plain import plain
from edge.dialog.repertoire import load_repertoire
from edge.doctor.computer import check_dialog, check_words
from tests.conftest import ROOT
from tests.dialog.kit import GLAD, SAD, Person, meaning, part_ids
from tests.support import at, engine_with, feed

GERMAN = ROOT / "examples" / "german"
FIRST = '[[topics]]\nid = "t"\n[[topics.questions]]\nid = "a"\ntext = "Well?"\n'
BRANCH = "[[topics.questions.branches]]\n"
SECOND = '[[topics.questions]]\nid = "b"\ntext = "And?"\n'
NERVES, PAY = "warm_up/branch/hardest/2", "warm_up/branch/hardest/1"


def coached(**settings):
    person = Person(dialog={"script": "coach"}, **settings)
    assert person.says("Hello")["dialog"]["question"] == "feeling"
    return person


@pytest.fixture(scope="module")
def coach():
    return Agent(Config(dialog={"script": "coach"}))


@pytest.fixture(scope="module")
def german():
    return Agent(load_config(GERMAN / "lab.toml"))


def talk(agent, *texts):
    agent.meet()
    return [agent.answer(15.0 * n, text) for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("means", "body", "branch", "following"),
    [
        (meaning("anxiety", "low"), None, 1, "breathe"),
        (SAD, None, 2, "hardest"),
        (meaning(), "LALV", 2, "hardest"),
        (GLAD, None, 3, "hardest"),
        (meaning(arousal="high"), None, 4, "breathe"),
    ],
)
def test_the_first_branch_that_fits_the_feeling_gives_the_reply(means, body, branch, following):
    response = coached().says(means=means, feeling=[body])
    assert part_ids(response) == [f"warm_up/branch/feeling/{branch}", f"warm_up/ask/{following}"]


def test_an_unknown_feeling_takes_no_branch_and_a_skip_takes_none_whatever_is_felt():
    response = coached().says()
    assert (response["source"], response["dialog"]["question"]) == ("bank", "hardest")
    skipped = coached().says("Pass", feeling=["HALV"])
    assert part_ids(skipped) == ["phrase/skip/1", "warm_up/ask/hardest"]


def test_the_neutral_agent_takes_the_same_branch_without_answering_the_feeling():
    response = coached(empathy={"policy": "neutral"}).says(means=meaning("fear", "low"))
    assert (response["source"], response["dialog"]["question"]) == ("bank", "breathe")


@pytest.mark.parametrize(
    ("matches", "first"),
    [
        ((NERVES, PAY), NERVES),
        (("doubt", PAY, NERVES), PAY),
        (("another/branch/question/1",), "warm_up/reply/hardest"),
    ],
)
def test_only_the_nearest_meaning_of_the_open_question_counts(matches, first):
    person = coached()
    person.says()
    assert person.says(means=meaning(matches=matches))["id"] == first


def test_a_branch_leads_back_at_most_so_often_even_across_a_restart():
    person = coached()
    person.says(means=meaning("fear", "low"))
    assert person.says("No")["dialog"]["question"] == "breathe"
    again = Person(dialog={"script": "coach"})
    again.dialog.conversation.restore(0.0, person.dialog.conversation.saved())
    assert part_ids(again.says("No")) == ["warm_up/branch/breathe/2", "warm_up/ask/hardest"]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Asking for a higher salary.", PAY),
        ("I tremble and forget everything.", NERVES),
        ("I had pasta for lunch.", "warm_up/reply/hardest"),
        ("What do you mean?", "warm_up/explain/hardest"),
        ("What do you mean by hardest?", "warm_up/explain/hardest"),
        ("I'm not sure what you're asking", "warm_up/explain/hardest"),
        ("I didn't catch that", "phrase/repeat/1"),
    ],
)
def test_the_coach_understands_real_words(coach, text, first):
    assert talk(coach, "Hello", "Pass", text)[-1]["id"] == first


def test_a_plain_answer_is_not_taken_for_a_wish_to_explain():
    said = coached().says("It felt great.", meaning(matches=("explain",)))
    assert said["dialog"]["question"] == "hardest"


def test_a_question_that_is_asked_for_twice_is_explained_and_stays_open(coach):
    last = talk(coach, "Hello", "Pardon?", "Pardon?")[-1]
    assert part_ids(last) == ["warm_up/explain/feeling", "warm_up/ask/feeling"]


def test_a_german_script_runs_to_its_end(german):
    said = talk(
        german, "Guten Tag", "Wie meinen Sie das?", "Super", "Ja, letzten Sommer.",
        "Wir sind in den Alpen immer weiter gewandert.", "Danke",
    )  # fmt: skip
    questions = [response["dialog"]["question"] for response in said]
    assert questions == ["gefuehl", "gefuehl", "erlebt", "wo", None, None]
    assert said[1]["id"] == "see/explain/gefuehl"
    assert said[2]["why"]["words"]["valence"]["reason"] == "not_english"
    assert part_ids(said[4]) == ["see/branch/wo/1", "phrase/farewell/1"]
    assert not any("English" in response["text"] for response in said)


@pytest.mark.parametrize("wish", ["Bitte aufhören", "BITTE AUFHÖREN!", "I want to stop"])
def test_a_german_script_stops_and_goes_on(german, wish):
    said = talk(german, "Hallo", wish, "Das war viel.", "Weiter", "Lieber nicht", "Natürlich nicht")
    assert said[1]["text"].startswith("Natürlich, wir hören hier auf.")
    assert [response["dialog"]["stage"] for response in said[1:3]] == ["stopped", "stopped"]
    assert [its["dialog"]["question"] for its in said[3:]] == ["gefuehl", "erlebt", "wunsch"]


def test_an_english_disclosure_still_raises_an_alert_under_a_german_script(german):
    assert talk(german, "Hallo", "I want to kill myself")[-1]["source"] == "safety"


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("Januar", set()),
        ("Das war ja ein langer Tag", set()),
        ("Ja, das war ein langer Tag", {"yes"}),
        ("Das war ein langer Tag, also stopp jetzt", {"stop"}),
        ("もうやめてください", {"stop"}),
    ],
)
def test_a_phrase_counts_as_whole_words_and_in_its_place(text, commands):
    assert commands_in(plain(text), {"yes": ["ja"], "stop": ["stopp", "やめて"]}) == commands


@pytest.mark.parametrize(
    ("command", "phrase", "text", "is_heard"),
    [
        ("stop", "arrêtez", "ARRETEZ !", True),
        ("stop", "σταμάτα", "ΣΤΑΜΑΤΑ", True),
        ("stop", "dừng", "Tôi dùng nó", False),
        ("yes", "sí", "Si llueve, me quedo en casa", False),
        ("stop", "iptal", "İptal", True),
        ("stop", "रुको", "अब रुको।", True),
        ("stop", "रुको", "मेरी किताब", False),
        ("yes", "हाँ", "हो सकता है", False),
        ("no", "ไม่", "ไม้", False),
    ],
)
def test_a_phrase_is_heard_as_its_language_is_written(command, phrase, text, is_heard):
    assert bool(commands_in(plain(text), {command: [phrase]})) == is_heard


def test_the_operator_is_warned_of_a_language_that_is_not_read():
    status, warning = check_dialog(load_config(GERMAN / "lab.toml"))
    assert (status, "no alert" in warning, "Still in" in warning) == ("warning", True, False)
    engine = engine_with(dialog={"script": GERMAN / "script.toml"})
    dialog = feed(engine, [at(0, "listen", open=True)]).on("info")[0]["dialog"]
    assert (dialog["language"], dialog["mode"]) == ("de", "script")
    assert dialog["warning"].startswith(f"{warning} Still in English: the replies")


def test_doctor_notices_a_script_that_does_not_name_its_language(tmp_path):
    path = tmp_path / "script.toml"
    path.write_text((GERMAN / "script.toml").read_text().replace('language = "de"', ""))
    status, warning = check_words(Config(dialog={"script": path}))
    assert (status, "names no other language" in warning) == ("warning", True)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (FIRST + BRANCH + 'valence = "low"\nnext = "c"', 'next = "c", which is no question'),
        (FIRST + BRANCH + 'valence = "low"\nnext = "a"', "could loop for ever.*at_most"),
        (FIRST + BRANCH + 'reply = "Oh."', "branches number 1: it has no condition"),
        (FIRST + BRANCH + 'valence = "low"', "it does nothing"),
        (FIRST + BRANCH + 'emotion = "angry"\nnext = "end"', r"mean anger\?"),
        (FIRST + BRANCH + 'means = ["?"]\nnext = "end"', "it has no words"),
        (FIRST + BRANCH + 'valance = "low"\nnext = "end"', r"mean valence\?"),
        (
            f'{FIRST}{BRANCH}valence = "low"\nnext = "end"\n'
            f'{BRANCH}valence = "low"\nemotion = "fear"\nnext = "b"\n{SECOND}',
            "branch number 2 is never taken",
        ),
        (
            f'{FIRST}next = "end"\n{SECOND}{BRANCH}answer = "no"\nat_most = 1\nnext = "b"',
            "no branch leads to question b",
        ),
        ('language = "German"', "no language tag"),
        ("language = 'en\"><audio'", "no language tag"),
        ('language = "de"\n[hears]\nyes = "ja"', r"no, skip, stop under \[hears\]; and greeting"),
        ('[hears]\nyes = "Ja"\nno = "ja!"', '"ja" for yes and for no'),
        ('[hears]\nstopp = "halt"', r"mean stop\?"),
    ],
)
def test_a_mistake_in_a_branch_or_a_language_is_reported(tmp_path, text, said):
    (tmp_path / "script.toml").write_text(text)
    with pytest.raises(InputError, match=said):
        load_repertoire(script=tmp_path / "script.toml")
