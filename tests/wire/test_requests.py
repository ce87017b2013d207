import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.daemon.outbox import Outbox
from edge.daemon.requests import MOST_WAITING, REMEMBERED_IDS, Gate
from edge.wire import schemas
from edge.wire.requests import VERBS, BadRequest, parse_request
from tests.conftest import ROOT


@pytest.mark.parametrize(
    ("verb", "payload", "said", "echoed"),
    [
        ("turn_end", b"hello", "not a JSON object", None),
        ("turn_end", b"[1]", "not a JSON object", None),
        ("turn_end", b"\xff\xfe", "not a JSON object", None),
        ("turn_end", b'{"a":' + b"[" * 9000, "not a JSON object", None),
        ("turn_end", b" " * 20_000, "limit of 16384", None),
        ("turn_end", b'{"id": {}}', "id: Use a whole number", None),
        ("turn_end", b'{"id": 7, "text": []}', "text", 7),
        ("turn-end", b'{"id": "a"}', "Did you mean turn_end", "a"),
        ("rating", b'{"id": "a"}', "needs arousal, valence", "a"),
        ("rating", b'{"id": 1, "arousal": 4, "valance": 2}', "Did you mean valence", 1),
        ("session_start", b'{"Pseudonym": "P1"}', "Did you mean pseudonym", None),
        ("rating", b'{"arousal": NaN}', "arousal", None),
        ("rating", b'{"arousal": 4, "points": 9}', "as scale_min and scale_max", None),
        ("rating", b'{"dominance": 0, "scale_max": 9}', "dominance: It must be at least 1", None),
        ("rating", b'{"arousal": 5, "scale_min": 5}', "more than scale_min", None),
        ("mark", b'{"label": "x", "time": "noon"}', "time", None),
        ("mark", b'{"label": "x", "n": 1, "fields": {"n": 2}}', "n is in fields too", None),
        ("session_start", b'{"pseudonym": "../x"}', "letters, digits", None),
        ("condition", b'{"condition": "nuetral"}', "'neutral'", None),
    ],
)
def test_a_bad_request_is_explained(verb, payload, said, echoed):
    with pytest.raises(BadRequest, match=said) as caught:
        parse_request(verb, payload)
    assert caught.value.id == echoed


@pytest.mark.parametrize(
    ("verb", "payload", "code"),
    [
        ("turn_end", b"hello", "invalid"),
        ("rating", b'{"arousal": 9}', "invalid"),
        ("turn_end", b" " * 20_000, "too_large"),
        ("turn-end", b"", "unknown_verb"),
    ],
)
def test_a_refusal_has_a_code_for_programs(verb, payload, code):
    with pytest.raises(BadRequest) as caught:
        parse_request(verb, payload)
    assert caught.value.code == code


def test_a_clients_own_fields_are_ignored():
    payload = '{"schema": 1, "time": 5, "turn_id": 3, "speaker": "me", "context": {}}'
    assert parse_request("turn_end", payload) == parse_request("turn_end", "{}")


def test_an_id_keeps_its_type_and_an_empty_payload_will_do():
    assert [parse_request("baseline", p).id for p in (b"", '{"id": 7}', '{"id": "7"}')] == [
        None,
        7,
        "7",
    ]


JSON = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists)
FIELDS = st.sampled_from(sorted({name for body in VERBS.values() for name in body.model_fields}))


@pytest.mark.slow
@given(st.sampled_from(sorted(VERBS)), st.dictionaries(FIELDS, JSON))
def test_what_is_accepted_survives_being_recorded(verb, fields):
    try:
        body = parse_request(verb, json.dumps(fields))
    except BadRequest as error:
        problem = str(error)
    else:
        problem = None
        assert VERBS[verb].model_validate_json(body.model_dump_json()) == body
    assert problem is None or len(problem) < 200


def test_a_verb_acts_once_on_an_id_and_old_ids_are_forgotten():
    gate = Gate()
    gate.admit("turn_start", b'{"id": 0}', 1)
    gate.admit("turn_end", b'{"id": 0}', 1)
    with pytest.raises(BadRequest, match="already carried out"):
        gate.admit("turn_end", b'{"id": 0}', 2)
    for n in range(1, REMEMBERED_IDS + 1):
        gate.note_served(gate.admit("turn_end", b'{"id": %d}' % n, 2 + n))
    assert gate.admit("turn_end", b'{"id": 0}', 9999).id == 0


def test_a_backlog_of_one_verb_is_bounded_and_leaves_the_others_alone():
    gate = Gate()
    waiting = [gate.admit("turn_end", b"", time_s) for time_s in range(MOST_WAITING)]
    with pytest.raises(BadRequest, match="are waiting"):
        gate.admit("turn_end", b"", 9999)
    assert gate.admit("session_end", b"", 9999)
    gate.note_served(waiting[0])
    assert gate.admit("turn_end", b"", 9999)


def test_a_flood_of_one_verb_leaves_the_others_alone_and_passes():
    gate = Gate()
    for _ in range(200):
        gate.admit("baseline", b"", 10)
    with pytest.raises(BadRequest, match="50 a second"):
        gate.admit("baseline", b'{"id": 1}', 10)
    assert (
        gate.admit("turn_end", b'{"id": 1}', 10).id == gate.admit("baseline", b'{"id": 1}', 11).id
    )


def test_the_outbox_keeps_the_latest_state_and_every_fresh_answer():
    outbox = Outbox()
    for topic, payload, born_s in [
        ("info", "kept", 0),
        ("response", "stale", 7),
        ("health", "stale", 8.5),
        ("affect", "replaced", 9.5),
        ("response", "first", 9),
        ("response", "second", 9.5),
        ("affect", "latest", 9.9),
    ]:
        outbox.put(topic, payload, born_s)
    assert [letter.payload for letter in outbox.take(10)] == ["kept", "first", "second", "latest"]
    assert outbox.take(10) == []


@pytest.mark.parametrize(("now_s", "sent"), [(1, ["begun", "opening", "topic"]), (9, ["topic"])])
def test_a_response_does_not_overtake_the_start_of_its_session(now_s, sent):
    outbox = Outbox()
    for topic, payload in [("session", "begun"), ("response", "opening"), ("session", "topic")]:
        outbox.put(topic, payload, 0.5)
    assert [letter.payload for letter in outbox.take(now_s)] == sent


def test_the_published_schemas_are_those_of_the_wire_types():
    files = (ROOT / "examples" / "schemas").glob("*.json")
    assert {path.stem: json.loads(path.read_text()) for path in files} == schemas.schemas()


def test_a_mark_keeps_every_field_that_it_is_sent():
    payload = (
        '{"label": "x", "value": 7, "fields": {"rt": NaN, "keys": ["a", "ü"]},'
        '"trial": 3, "duration": 6.5, "at": {"x": 1}}'
    )
    mark = parse_request("mark", payload)
    assert (mark.value, mark.duration_s) == (7, None)
    kept = {"rt": None, "keys": '["a", "ü"]', "trial": 3, "duration": 6.5, "at": '{"x": 1}'}
    assert mark.fields == kept


@pytest.mark.parametrize(
    ("fields", "stars"),
    [
        ({"arousal": 4, "valence": 9, "scale_max": 9}, {"arousal": 2.5, "valence": 5}),
        ({"valence": 0, "scale_min": -4, "scale_max": 4}, {"valence": 3}),
        ({"arousal": 0.4, "scale_min": 0.1, "scale_max": 0.7}, {"arousal": 3}),
        ({"arousal": 51, "scale_min": 0, "scale_max": 100}, {"arousal": 3.04}),
        ({"dominance": 2}, {}),
    ],
)
def test_a_rating_is_high_above_the_middle_of_its_own_scale(fields, stars):
    rating = parse_request("rating", json.dumps(fields))
    assert rating.stars == stars
    assert rating.is_high == {axis: given > 3 for axis, given in stars.items()}


@pytest.mark.parametrize("letter", ["a", "ж", "語", "😢", "\x01"])
@pytest.mark.parametrize("is_escaped", [False, True])
def test_the_longest_turn_fits_in_any_script_however_it_is_encoded(letter, is_escaped):
    def payload(n_letters):
        return json.dumps({"id": "a" * 32, "text": letter * n_letters}, ensure_ascii=is_escaped)

    assert parse_request("turn_end", payload(4000).encode()).text == letter * 4000
    for n_letters, code in ((4001, "invalid"), (16_384, "too_large")):
        with pytest.raises(BadRequest) as caught:
            parse_request("turn_end", payload(n_letters))
        assert caught.value.code == code


def test_the_limit_is_in_bytes_even_for_a_payload_that_is_still_text():
    with pytest.raises(BadRequest, match="over the limit"):
        parse_request("mark", json.dumps({"label": "a", "note": "ж" * 9000}, ensure_ascii=False))
