"""says.csv: what an operator or an outside program had the avatar say."""

from edge.export.csv_file import Rows
from edge.readers.survey import Survey
from edge.wire.requests import Say


def says_table(found: Survey) -> Rows:
    header = ["pseudonym", "time_s", "condition", "topic", "text", "face", "source"]
    rows = (
        [
            *(found.session.pseudonym, round(request.time_s, 6), context.condition, context.topic),
            *(say.text, say.face, "operator" if say.operator else "external"),
        ]
        for request, _, context in found.changes()
        if isinstance(say := request.body, Say)
    )
    return header, rows
