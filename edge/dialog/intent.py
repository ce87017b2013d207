"""What a person's turn does in the dialog.

A command must end its clause, so that "I want to stop" is one and "I want to stop smoking" is not.
"""

import re
from dataclasses import dataclass

from edge.dialog.plain import clauses
from edge.dialog.types import Intent, Occasion

_FILLER = r"(?:u+m+|u+h+|e+r+m*|h+m+|m+|a+h+|o+h+|well|so|actually|please|sorry|now|just|hey)"
_SOFT = rf"(?:{_FILLER}|ok|okay|no|yes|thanks|thank you|for now|for today|then)"
_WISH = (
    r"(?:i (?:really |just )?(?:want|need|have) to|id (?:really )?(?:like|prefer) to|id rather|"
    r"(?:can|could|shall|may) (?:we|i|you)(?: please| just)?|(?:i think )?we should|lets)"
)
_REFUSAL = r"(?:i (?:really )?dont want to|id (?:rather|prefer) not(?: to)?|i prefer not to)"
_THIS = r"(?:it|this|that)"


def _command(alone: str, ending: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One that counts only as the whole utterance, and one that may end any clause."""
    return (
        re.compile(rf"(?:{_SOFT} ){{0,4}}(?:(?:{alone})(?: {_SOFT}){{0,3}} ?){{1,3}}"),
        re.compile(rf"\b(?:{ending})(?: {_SOFT}){{0,3}}$"),
    )


_COMMANDS: dict[Intent, tuple[re.Pattern[str], re.Pattern[str]]] = {
    "stop": _command(
        rf"stop(?: {_THIS}| here| talking)?|quit|exit|end|enough|thats enough|ive had enough|"
        r"im done|bye(?: bye)?|leave me alone|see you(?: later)?|good night|pause",
        rf"{_WISH} (?:stop|end|finish|pause)(?: this| here| there| talking| the \w+)?(?<!the pain)|"
        rf"{_WISH} (?:take|have) a break|i(?: want|d like) to (?:withdraw|leave now)|"
        rf"{_REFUSAL} (?:continue|carry on|take part|talk)(?: with this)?(?: anymore)?|"
        rf"{_WISH} (?:withdraw|drop out)(?: from| of)? (?:the|this) (?:study|experiment|session)|"
        r"\bwithdraw my consent|stop asking(?: me)?(?: things| questions| that)?|"
        rf"^{_REFUSAL} do this(?: anymore)?|thats (?:all|it) for today|"
        r"(?:take|get) (?:the|these|this) (?:sensors?|cap|electrodes)(?: off| off me)|"
        r"(?:take off|remove) (?:the|these|this) (?:sensors?|cap|electrodes)|"
        r"(?:stop|end) (?:the|this) (?:conversation|session|study|experiment|interview|chat)|"
        r"^please stop|^good ?bye|^i (?:have|need|got) to go|^ive to go|^im done talking",
    ),
    "repeat": _command(
        r"what(?! now| then)|huh|pardon(?: me)?|sorry|excuse me|again|repeat|come again|"
        r"once more|one more time",
        rf"(?:^|please |you )(?:repeat(?: {_THIS}| yourself| (?:the|your) question)?(?: again)?|"
        rf"say (?:{_THIS} )?(?:again|one more time))|what did you (?:just )?(?:say|ask)|"
        r"what was (?:the|your) question(?: again)?|^what was that|^what do you mean|"
        r"^(?:sorry )?i (?:didnt|couldnt) (?:quite )?(?:hear|catch|get) (?:you|that)|"
        r"i (?:dont|didnt) understand (?:the|your) question",
    ),
    "skip": _command(
        r"skip|(?:i |ill )?pass|next(?: one)?|move on|no comment|id rather not",
        rf"(?:^|please |{_WISH} )(?:skip(?: {_THIS}| the)?(?: one| question| topic| picture)?)|"
        r"(?:can|could|shall) we (?:please )?move on|lets move on|id like to move on|"
        r"^(?:next|another|different|new) (?:question|topic|picture|subject)|"
        rf"(?:^|{_WISH} )(?:change the (?:subject|topic)|talk about something else)|"
        rf"{_REFUSAL} (?:say|answer(?: {_THIS})?(?: one| question)?|"
        rf"(?:talk about|discuss|go into) {_THIS}(?: anymore)?)",
    ),
}
_OF_THE_TOPIC = re.compile(r"\b(?:topic|subject|picture|something else|talk about|discuss)\b")
_NOTHING = re.compile(r"(?:(?:u+m+|u+h+|e+r+m*|h+m+|silence|inaudible|blank audio) ?)*")
_OPENERS = re.compile(rf"(?:{_FILLER} ){{0,4}}")
_YES = re.compile(
    r"(?:yes|yeah|yep|yup|yea|aye|sure|uh huh|mhm|mm hmm|of course|definitely|absolutely|"
    r"certainly|indeed)\b(?! not\b| no\b)|"
    r"(?:ok|okay|all right|alright|right|ive|i do|i did|it has|i think so|i guess(?: so)?|"
    r"i suppose so|once|once or twice|a few times|many times|sometimes|often)$"
)
_NO = re.compile(
    r"(?:nope|nah|not really|not at all|not yet|not that i|i dont think so|"
    r"(?:of course|definitely|absolutely|certainly) not)\b|"
    r"no(?:$| (?:i|im|ive|it|its|not|never|nothing|no|thanks|thank|that|but|we|sorry)\b)|"
    r"(?:never|i havent|ive not|ive never|i never have|i dont|i didnt)$|"
    r"i (?:dont have|havent got|didnt have|never had) (?:one|any)$"
)
_SOCIAL: dict[Occasion, re.Pattern[str]] = {
    "greeting": re.compile(r"(?:hi|hello|hey|hiya|good (?:morning|afternoon|evening))(?: there)?"),
    "thanks": re.compile(
        rf"(?:{_SOFT} )?(?:thanks|thank you|cheers|i appreciate {_THIS})"
        r"(?: (?:so|very) much| a lot)?(?: for (?:listening|asking|that|understanding|your help))?"
        r"(?: that (?:means a lot(?: to me)?|helps))?"
    ),
}
_TO_THE_AGENT = re.compile(
    r"(?:^(?:and |but |so )?(?:(?:what|how|why|who|where|when|which)s?(?: \w+){0,3} your?|"
    r"(?:do|did|are|were|have|can|could|would|will) you|what (?:should|can|do) i do)\b)|"
    r"(?:^and|\b(?:what|how) about) you(?:rself)?$"
)
_RHETORICAL = re.compile(r"\byou (?:know|believe|imagine|see)\b(?! (?:any|a|how to|who i|me)\b)")
_ASKS = re.compile(r"(?:what|how|why|who|where|when|which|is|are|does|will)s?\b")
_ABOUT_ONESELF = re.compile(r"\b(?:i|im|ive|me|my|myself|we|he|she|they)\b")
_GO_ON = re.compile(r"\b(?<!cant )(?<!not )(?:continue|go on|carry on|keep going|im ready)\b")
# A yes that is any longer has already told the story that its branch would ask for.
_LONGEST_YES_WORDS = 7
_LONGEST_BARE_WORDS = 3


@dataclass(frozen=True, slots=True)
class Said:
    intent: Intent
    tells: bool = False
    """Whether it says something about the person, beside what it does."""
    social: Occasion | None = None
    answer: Intent | None = None
    """What came before a question back."""
    leaves_topic: bool = False
    goes_on: bool = False
    """Whether it would end a pause."""


def recognise(text: str | None) -> Said:
    """No text is speech that nobody transcribed; an empty text is silence."""
    if text is None:
        return Said("answer", tells=True)
    pieces = clauses(text)
    whole = " ".join(pieces)
    if _NOTHING.fullmatch(whole):
        has_emoji = any(char > "\u2500" for char in text) or bool(re.search(r"[:;]-?[()]", text))
        return Said("answer", tells=True) if has_emoji else Said("silence")
    for intent, (alone, ending) in _COMMANDS.items():
        if alone.fullmatch(whole) or any(ending.search(piece) for piece in pieces):
            return Said(intent, leaves_topic=intent == "skip" and bool(_OF_THE_TOPIC.search(whole)))
    for occasion, pattern in _SOCIAL.items():
        if all(pattern.fullmatch(piece) for piece in pieces) or pattern.fullmatch(whole):
            return Said("answer", social=occasion)
    if _is_question(pieces[-1], text):
        before = [piece for piece in pieces[:-1] if not _SOCIAL["greeting"].fullmatch(piece)]
        runs_on = not _TO_THE_AGENT.match(pieces[-1]) and len(pieces[-1].split()) > 3
        if before or (runs_on and " about you" in pieces[-1]):
            told = before or pieces
            return Said("question", True, answer=_answer(told, " ".join(told)).intent)
        return Said("question")
    return _answer(pieces, whole)


def _is_question(last: str, text: str) -> bool:
    if _TO_THE_AGENT.search(last):
        return not _RHETORICAL.search(last) and not last.startswith(("when you", "what you"))
    return (
        text.rstrip().endswith("?") and bool(_ASKS.match(last)) and not _ABOUT_ONESELF.search(last)
    )


def _answer(pieces: list[str], whole: str) -> Said:
    openers = (_OPENERS.match(f"{piece} ") for piece in pieces)
    rests = (match.string[match.end() : -1] for match in openers if match)
    first = next(filter(None, rests), "")
    n_words = len(whole.split())
    tells = n_words > _LONGEST_BARE_WORDS
    if _NO.match(first):
        return Said("no", tells)
    if _YES.match(first) and n_words <= _LONGEST_YES_WORDS:
        return Said("yes", tells, goes_on=bool(_GO_ON.search(whole)))
    return Said(
        "answer", True, goes_on=n_words <= _LONGEST_YES_WORDS and bool(_GO_ON.search(whole))
    )
