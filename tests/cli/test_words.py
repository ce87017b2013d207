import json
import os
import subprocess

import pytest

from tests import live
from tests.cli.test_offline import lines_of
from tests.conftest import ROOT
from tests.live import affectd
from tests.support import validate

SAD = "I'm so sad because my dog died."


def said_by_agent(result):
    assert result.returncode == 0, result.stderr
    return [line[7:] for line in result.stdout.splitlines() if line.startswith("agent: ")]


def test_text_gives_a_line_for_each_and_reads_each_by_itself():
    typed = f"\ufeff{SAD}\r\nThe bus comes at nine.\n\nEstoy muy triste porque mi perro murió.\n"
    sad, plain, empty, foreign = lines_of(affectd("text", typed=typed))
    assert (sad["emotion"], sad["valence"]["level"]) == ("sadness", "low")
    assert sad["cause"] == "my dog died"
    assert (plain["emotion"], plain["valence"]["known"], plain["cause"]) == (None, False, None)
    assert plain["response_id"].startswith("any-")
    assert (empty["intent"], empty["valence"]["reason"]) == ("silence", "no_text")
    assert (foreign["emotion"], foreign["valence"]["reason"]) == (None, "not_english")


def test_chat_warns_of_a_language_in_which_no_danger_is_read():
    chat = affectd("chat", "--config", str(ROOT / "examples" / "german" / "lab.toml"), typed="")
    assert "will usually raise no alert" in chat.stderr


def test_a_conversation_is_one_persons_turns_until_an_empty_line():
    turns = ["my husband hits me when he's drunk", "I got the job!", "", "I got the job!"]
    alert, held, fresh = lines_of(affectd("text", "--conversation", typed="\n".join(turns)))
    assert (alert["alert"], alert["alert_kind"], alert["act"]) == (True, "abuse", "console")
    assert (held["alert_kind"], held["response_id"]) == (None, "phrase/alarm/1")
    assert (fresh["alert"], fresh["act"]) == (False, "celebrate")


@pytest.mark.parametrize(("line", "said"), [("a" * 4001, "over 4000"), ("a\0b", "not UTF-8")])
def test_text_names_a_bad_line_and_keeps_those_before_it(line, said):
    result = affectd("text", typed=f"{SAD}\n{line}\n")
    assert (result.returncode, json.loads(result.stdout)["emotion"]) == (2, "sadness")
    assert f"Line 2 is {said}" in result.stderr


def test_chat_follows_a_topic_without_sensors():
    result = affectd("chat", "--topic", "adventure", "--why", typed="Thrilled!\nNo.\nStop.\n")
    opening, first, second, last = said_by_agent(result)
    assert opening.startswith("Picture an adventure")
    assert first.endswith("Have you ever done something adventurous?")
    assert second.endswith("What adventure would you choose, if you could?")
    assert "?" not in last
    assert "excitement" in result.stdout


def test_chat_suggests_a_topic():
    result = affectd("chat", "--topic", "lakside", typed="")
    assert (result.returncode, "lakeside" in result.stderr) == (2, True)


@pytest.mark.slow
def test_chat_with_sensors_starts_the_daemon_and_records(lab):
    lab.devices()
    lab.record()
    (reply,) = said_by_agent(affectd("chat", typed=f"{SAD}\n", **lab.settings))
    replayed = lines_of(affectd("replay", *lab.sessions(), "--json"))
    assert [line["payload"]["text"] for line in replayed if line["topic"] == "response"] == [reply]


@pytest.mark.slow
def test_words_of_self_harm_reach_the_operator_from_a_running_daemon(lab):
    daemon = lab.daemon(empathy__policy="neutral", empathy__safe_response="Please call Room 4.")
    client = lab.listener()
    client.wait_online()
    client.ask("session_start", pseudonym="P07")
    result = affectd("chat", "--attach", typed="I don't want to live anymore.\n", **lab.settings)
    assert said_by_agent(result) == ["Please call Room 4."]
    alert = client.wait("alert")
    validate("alert", alert)
    assert (alert["kind"], alert["pseudonym"]) == ("self_harm", "P07")
    assert "anymore" not in json.dumps(alert)
    live.wait_until(lambda: "ALERT" in daemon.output)
    assert lab.listener().wait("session")["alerts"] == 1  # For an operator who comes later.


@pytest.mark.slow
def test_ctl_and_chat_send_a_long_turn_in_any_script(lab):
    lab.daemon()
    lab.listener().wait_online()
    text = "да, " * 200 + "ж" * 3200
    (done,) = lines_of(affectd("ctl", "turn_end", f"text={text}", **lab.settings))
    assert done["ok"]
    assert len(said_by_agent(affectd("chat", "--attach", typed=f"{text}\n", **lab.settings))) == 1
    refused = affectd("ctl", "turn_end", "text=caf\udce9", **lab.settings)
    assert (refused.returncode, "not UTF-8" in refused.stderr) == (2, True)


@pytest.mark.slow
def test_on_a_terminal_ctl_also_prints_the_agents_words_by_themselves(lab):
    lab.daemon()
    lab.listener().wait_online()
    near, far = os.openpty()
    command = [*live.AFFECTD, "ctl", "say", "text=Well done.", "face=calm"]
    with os.fdopen(near) as terminal, os.fdopen(far) as screen:
        subprocess.run(command, env=live.environment(**lab.settings), stdout=screen, check=True)
        assert json.loads(terminal.readline())["ok"]
        assert terminal.readline() == 'agent:  "Well done."  [say, face calm]\n'


def test_chat_says_when_there_is_no_daemon(lab):
    lab.mosquitto()
    result = affectd("chat", "--attach", typed="", **lab.settings)
    assert (result.returncode, "No daemon answers" in result.stderr) == (1, True)
