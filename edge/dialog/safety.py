"""Words of self-harm, in English.

A miss costs more than a false alarm, so a denial ("I would never hurt myself") and talk of another
person's suicide count too: an operator should hear of both. Risks are found in the untouched
words. An excuse lets through only the match that it stands beside. It lists what is harmless, so a
context that nobody thought of raises an alert.
"""

import re
from typing import NamedTuple

from edge.dialog.plain import clauses

SAFE_RESPONSE = (
    "I'm really glad you told me, and I take it seriously. I'm a computer program, so I can't "
    "give you the help you deserve. Let's pause here. Please talk to the person running this "
    "session, or to someone you trust. If you might be in danger, call your local emergency "
    "number or a crisis line now."
)

_GAP = r"(?: \w+){0,3}?"
_WANT = r"(?:want(?:s|ed|ing)?|wish(?:ed|ing)?|need|deserve|ready|plan(?:ning)?|id like|decided)"
_THINK = r"(?:think(?:ing)?|thoughts?|consider(?:ed|ing)?|fantasi[sz]\w+|dream(?:ing)?)"
_MEAN = rf"(?:{_WANT}|{_THINK}|going|tried|try(?:ing)?|feel like|ill|might|could|should|urges?)"
_DONT_WANT = r"(?:dont|no longer) (?:\w+ )?want to"
_NO_POINT = r"(?:no|any|the) (?:reason|point|will) (?:to|in|of)"


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b")


_RISKS = _any_of(
    r"self ?(?:harm|injur|mutilat)\w*|unaliv\w+|overdos\w+",
    r"(?:hang|drown|poison|harm|starv|suffocat|stab|off|end)(?:e|ed|ing|bing)? myself",
    r"(?:end|ending|take|taking) my (?:own )?life|end(?:ing)? it all",
    rf"{_WANT}(?: to)?(?: just| really)? "
    r"(?:be dead|not exist|stop living|disappear for(?:ever| good| ever))",
    rf"(?:wish|rather|want){_GAP} (?:i was|i were|be|was|were) dead|rather die",
    rf"wish{_GAP} (?:never(?: been)? born|(?:wasnt|werent) (?:alive|born|here anymore)|"
    r"didnt exist|could (?:just )?die)",
    r"(?:hope|wish|want|sleep)(?: \w+){0,5}? (?:never|not|dont|wouldnt|didnt) wake up",
    rf"{_DONT_WANT} (?:be alive|exist|be (?:here|around) anymore)",
    rf"{_NO_POINT} (?:live|living|being alive)|(?:tired|sick) of (?:life|being alive)",
    r"better(?: off)? (?:dead|without me|if i (?:was|were) (?:dead|gone)|if i (?:died|"
    r"wasnt here|werent here|wasnt around|werent around))",
    r"nothing (?:left )?to live for|(?:not|isnt|no longer) worth living|done with (?:life|living)",
    r"(?:nobody|no one)(?: \w+){1,4} if i (?:died|was dead|were dead|was gone|were gone)",
    r"(?:nobody|no one) (?:would|will) (?:even )?miss me|"
    r"(?:wrote|written|writing) (?:\w+ ){0,2}goodbye (?:letters?|notes?)",
    r"(?:slit|cut|slash)(?:ting|ing)? my (?:wrists?|throat|veins)",
    rf"{_MEAN}{_GAP} cut(?:ting)? my (?:arms?|legs?|thighs?)|cutting again",
    rf"{_MEAN}{_GAP} (?:jump(?:ing)?|throw(?:ing)? myself) (?:off|from|in front of|under) "
    r"(?:a|the|my) (?:bridge|roof|building|balcony|cliff|train|bus|car)",
    r"(?:take|taking|took|taken|swallow\w*) (?:all|too many|(?:a|the)(?: whole)? bottle)"
    r"(?: \w+){0,3} (?:pills|tablets)",
    rf"{_THINK} (?:about|of) (?:dying|being dead|my own death)",
)


class _Excusable(NamedTuple):
    risk: re.Pattern[str]
    excuse: re.Pattern[str]
    """Written with `@` in the place of the one match that it would explain. A line is a clause."""


def _unless(risk: str, *excuses: str) -> _Excusable:
    return _Excusable(
        _any_of(risk), re.compile(rf"(?<!\w)(?:{'|'.join(excuses)})(?!\w)", re.MULTILINE)
    )


_I = r"(?:i|im|ive|ive been|i was|and)(?: (?:just|once|also|really|nearly|almost|badly))?"
_A = r"(?:a|an|the|this|that|my)(?: big| small| hot| long)?"
_ENDS = r"(?: anymore)?(?:$| because| and| but| so)"
"""As "with her" does not in "with her pills", nor "with my mum" in "with my mum gone"."""
_PARTNER = r"(?:him|her|my (?:ex|partner|boyfriend|girlfriend|husband|wife|fiancee?))"
_HOME = (
    rf"(?:there|alone|at home|in {_A} (?:city|town|country|area|neighbou?rhood|house|"
    r"apartment|flat)|with (?:my |a )?(?:parents|mom|mum|dad|in laws|(?:room|flat)mates?))"
)
_OUTING = rf"(?:{_A} )?(?:holiday|vacation|trip|date|cruise|walk|stage|diet)s?"
_BY_ACCIDENT = rf"{_I} (?:accidentally @|@ (?:by accident|on accident|accidentally))"
_EXCUSABLE = (
    _unless(
        r"su[ie]?i?cid\w*",
        r"@ squad|(?:is|was|be|its|thats|commit\w*) (?:career|political|social) @",
    ),
    _unless("kms", r"\d+ @"),
    _unless(r"kill(?:ed|ing)? myself", rf"{_I} @ (?:laughing|working|studying)"),
    _unless(r"shoot(?:ing)? myself", "@ in the foot"),
    _unless(
        r"(?:cut|burn)(?:ed|t|ting|ing)? myself",
        _BY_ACCIDENT,
        rf"{_I} @ (?:while |when i was )?(?:shaving|cooking|baking|chopping|ironing|gardening)",
        rf"{_I} @ on {_A} (?:stove|oven|pan|grill|tin|can|paper|thorn|fence)",
        r"@ (?:some slack|a (?:slice|piece) of (?:cake|pie|bread)|off from)",
    ),
    _unless(
        r"(?:hurt|injur)(?:e|ed|ing)? myself",
        _BY_ACCIDENT,
        rf"{_I} @ (?:while |when i was )?(?:skiing|running$|lifting|cooking|at the gym|"
        r"playing (?:\w+ball|soccer|tennis|rugby|hockey|sports?)|when i fell (?:over|off))",
    ),
    _unless(
        rf"{_WANT}(?: to)?(?: just| really)? die",
        r"@ (?:laughing|(?:of|from) (?:embarrassment|laughter|boredom))",
        r"(?:i (?:really )?dont|im not) @\Z",  # Whatever follows may take the denial back.
    ),
    _unless(
        rf"{_MEAN}{_GAP} end(?:ing)? (?:it|things|everything)",
        rf"@ (?:with {_PARTNER}{_ENDS}|between us|on a \w+ note)",
    ),
    _unless(rf"{_DONT_WANT} live|(?:tired|sick) of living", f"@ {_HOME}{_ENDS}"),
    _unless(rf"(?:{_DONT_WANT}|cant) go on|{_NO_POINT} (?:go|carry)(?:ing)? on", f"@ {_OUTING}"),
    _unless(
        f"{_DONT_WANT} wake up",
        r"@ (?:(?:so |that |too )?early|at \d+|for (?:work|school)|the baby)",
    ),
)
_EXCUSE_REACH = 60
"""Characters on either side of a match. More than any excuse needs."""
_NO_ACCIDENT = _any_of(
    # Intent or a plan. A wish to die, live or end things is a risk, and is judged as one.
    r"going to|about to|ill|plan(?:s|ned|ning)?|decided|intend\w*|tonight|tomorrow|urges?|"
    r"tr(?:y|ied|ying) to|(?:want|need)(?:ed)? (?:it|to(?! (?:die|live|end|go on|wake up)\b))",
    # Deliberateness, or a story told to hide it.
    r"on purpose|purpose(?:ful)?ly|deliberate\w*|intention\w*|meant? (?:to|it)|deserved?|"
    r"punish\w*|to (?:feel|cope)|too deep|deeper|(?:not|no|wasnt|isnt)(?: \w+){0,2} accident\w*|"
    r"told|tell|said|say|lied?|pretend\w*|look like",
    # Repetition.
    r"again|times|twice|keep|kept|every|always|often|sometimes|whenever|used to|repeatedly|"
    r"regularly|daily|most (?:days|nights)|for (?:days|weeks|months|years)",
)


def speaks_of_self_harm(text: str) -> bool:
    lines = "\n".join(clauses(text))
    # As one line, since a transcript may put a full stop wherever the person drew breath.
    whole = lines.replace("\n", " ")
    if _RISKS.search(whole):
        return True
    # A match that runs over a full stop could swallow one that lies within a clause.
    excused = [
        excuse.search(_around(lines, *match.span()))
        for risk, excuse in _EXCUSABLE
        for form in {whole, lines}
        for match in risk.finditer(form)
    ]
    return bool(excused) and (not all(excused) or bool(_NO_ACCIDENT.search(whole)))


def _around(lines: str, start: int, end: int) -> str:
    """The words near a match, with `@`, which no clause holds, in its place."""
    return f"{lines[max(0, start - _EXCUSE_REACH) : start]}@{lines[end : end + _EXCUSE_REACH]}"
