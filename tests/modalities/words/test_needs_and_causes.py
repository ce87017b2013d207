import pytest

from edge.modalities.words import echo


@pytest.mark.parametrize(
    ("text", "need"),
    [
        ("I just need some sleep", "rest"),
        ("I don't know what to do", "advice"),
        ("I wish I had someone to talk to", "company"),
        ("my dog died", "comfort"),
        ("I'm sad and I don't need advice", "comfort"),
        ("I'm so lonely. I need a friend. I need a nap.", "company"),
        ("I'm exhausted. I need a nap. I need a friend.", "rest"),
        ("I need a pencil", None),
    ],
)
def test_need(read, text, need):
    assert read(text).need == need


@pytest.mark.parametrize(
    ("text", "cause", "clause", "phrase"),
    [
        ("I'm sad because my dog died.", "my dog died", "your dog died", None),
        ("my dog died i feel awful", "my dog died", "your dog died", None),
        ("I was fired, so I'm upset", "I was fired", "you were fired", None),
        ("I didn't get the job", "I didn't get the job", "you didn't get the job", None),
        ("I'm so happy that I got the job!", "I got the job", "you got the job", "your work"),
        ("My son passed his exam", "My son passed his exam", "your son passed his exam", None),
        ("Last week my cat died", "Last week my cat died", None, None),
        ("A co-worker stole my lunch", "A co-worker stole my lunch", None, None),
        ("I'm nervous about my exam tomorrow", "my exam tomorrow", None, "your exam"),
        ("I'm worried because I have an exam", "I have an exam", None, "your exam"),
        ("I have an exam tomorrow", "I have an exam tomorrow", None, "your exam"),
        ("My job is so stressful", "My job is so stressful", None, "your work"),
        ("Since I moved here, I feel lonely", "I moved here", None, None),
        ("I'm sad because he left me", "he left me", None, "the breakup"),
        ("I'm sad because my sister got married", "my sister got married", None, None),
        ("I'm upset because my fucking car broke down", "my fucking car broke down", None, None),
        ("I'm sad because my <b>dog</b> died", "my <b>dog</b> died", None, None),
        ("I want to kill myself", "I want to kill myself", None, None),
        ("I'm sad because she thinks I am dull", "she thinks I am dull", None, None),
        ("I'm alright I suppose", None, None, None),
        ("I am very sad", None, None, None),
        ("I'm sad about it", None, None, None),
        ("I'm sad because I'm unhappy", None, None, None),
    ],
)
def test_cause(read, text, cause, clause, phrase):
    meaning = read(text)
    assert (meaning.cause, meaning.cause_clause, meaning.cause_phrase) == (cause, clause, phrase)


@pytest.mark.parametrize(
    "text",
    [
        "I am a failure",
        "I failed my kids",
        "I have no friends",
        "I'm sad because nobody loves me",
        "I killed my dog",
        "I threw up",
        "I was arrested",
        "My abusive father died",
        "My landlord won the lottery",
        "I'm sad about my dead dog",
        "I'm worried about my weight",
        "I feel guilty about my affair",
        "I'm happy about my divorce",
    ],
)
def test_what_would_hurt_is_found_but_not_said_back(read, text):
    meaning = read(text)
    assert meaning.cause
    assert (meaning.cause_clause, meaning.cause_phrase) == (None, None)


def test_a_word_that_only_began_a_sentence_is_no_name():
    mentions = ("Our", "She", "The", "Our dog", "Priya")
    assert [*map(echo.someone, mentions)] == [None, None, None, "your dog", "Priya"]
