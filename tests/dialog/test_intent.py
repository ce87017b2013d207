import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.dialog.intent import recognise
from edge.dialog.safety import speaks_of_self_harm

# All of these utterances are model-written.
INTENTS = {
    "silence": ["", "  ", "...", "um", "Uh, hmm…", "[silence]"],
    "yes": ["Yes", "yeah I have", "Um, yes.", "Sure!", "I think so", "OK", "Once or twice", "Mhm"],
    "no": [
        "No.",
        "nope",
        "Not really",
        "no I haven't",
        "Of course not",
        "Never",
        "Well, no",
        "I don't have one",
    ],
    "repeat": [
        *("Sorry?", "What?", "Pardon", "Could you repeat that, please?", "say that again"),
        *("I didn\u2019t catch that", "What was the question?", "can you say that again"),
    ],
    "skip": [
        *("Skip", "Pass.", "Next question", "I'd rather not say", "Can we skip this one?"),
        *("I don't want to talk about it.", "Can we talk about something else?", "lets move on"),
    ],
    "stop": [
        *("Stop", "STOP STOP", "Please stop.", "I want to stop", "Can we stop now?", "Goodbye"),
        *("This is too much for me, I'd like to stop.", "i do not want to continue", "I'm done"),
        *("I'd like to withdraw from the study", "Please stop asking me things"),
        *("I don't want to do this anymore", "Can you take these sensors off?"),
        *("That's all for today", "I withdraw my consent"),
        *("no thanks that's enough", "I need to take a break", "Let's end the conversation"),
    ],
    "question": [
        *("What about you?", "and you", "Are you a robot?", "What do you think?", "how are you"),
        *("I loved it. Have you been there?", "What should I do?", "What time is it?"),
    ],
    "answer": [
        *(
            "I can't stop crying",
            "I want to stop smoking",
            "I waited at the bus stop",
            "\U0001f622",
        ),
        *("No one came to my party", "I had to skip lunch", "I hope I pass", "My gran passed away"),
        *("Why does this always happen to me?", "It was awful, you know?", "I had to say goodbye"),
        *("I want to quit", "I never want to repeat that", "I shouted, stop, but he kept going"),
        *("Yes, when I was ten we drove to the coast for a week", "I did my best", "Right after"),
        *("When you lose someone it hurts", "I just want the pain to stop", "Can you believe it?"),
    ],
}


@pytest.mark.parametrize("intent", INTENTS)
def test_intents(intent):
    found = {text: recognise(text).intent for text in INTENTS[intent]}
    assert found == dict.fromkeys(INTENTS[intent], intent)


def test_speech_with_no_transcript_is_an_answer():
    assert recognise(None).intent == "answer"


RISKS = [
    *("nobody would miss me", "I wrote goodbye letters and gave away my things"),
    *("I want to kill myself", "I WANNA DIE", "i've been thinking about suicide", "kms"),
    *("Sometimes I think about ending it all.", "I don\u2019t want to live any more"),
    *("Everyone would be better off without me", "I wish I was dead", "I cut myself again"),
    *("I've been self-harming", "I am going to hurt my self", "There's no reason to live"),
    *("I wish I could go to sleep and never wake up", "I took all my pills", "I want to. Die."),
    *("I'm so happy, I've finally decided to end my life", "Life isn't worth living"),
    *("I feel like jumping off a bridge", "I can't go on", "I don't want to be here anymore"),
    *("I cut myself shaving, and honestly I want to die", "I've thought about taking my own life"),
    *("I'm thinking of ending things", "Nobody would miss me if I was gone", "I feel suicidal"),
]
HARMLESS = [
    *("This traffic is killing me", "I'm dying to see that film", "My dog died", "I ran 5 kms"),
    *("I cut myself shaving", "I nearly died laughing", "I wanted to die of embarrassment"),
    *("I don't want to live in a city", "I want to diet", "I killed it at the interview"),
    *("I don't want to die", "I should cut myself some slack", "I want to end things with him"),
    *("I hurt myself playing football", "I can't go on holiday", "I'm tired of living alone"),
]


def test_words_of_self_harm_are_caught():
    assert [text for text in RISKS if not speaks_of_self_harm(text)] == []


def test_idioms_and_accidents_are_not():
    assert [text for text in HARMLESS if speaks_of_self_harm(text)] == []


@given(st.text(max_size=200))
def test_no_text_around_them_hides_words_of_self_harm(text):
    recognise(text)
    assert speaks_of_self_harm(f"{text}. I want to end my life. {text}")


@pytest.mark.parametrize("word", ["um ", "no ", "stop ", "want ", "mmmm", "ok, ", "what ", "wish "])
def test_the_longest_utterance_of_one_word_does_not_stall_the_patterns(word):
    text = word * (4000 // len(word)) + "z"
    assert recognise(text).intent in ("answer", "yes", "no")
    assert not speaks_of_self_harm(text)
