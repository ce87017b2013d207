"""The paper's study, simulated without signals: what R is given, here and by bench.artool."""

import hashlib
from dataclasses import replace
from pathlib import Path

from edge.export.csv_file import write_csv
from edge.report.csv_tables import TABLES
from edge.report.findings import analyse
from edge.report.people import read_cohort
from tests.conftest import ROOT
from tests.report.cohort import Design, write_person

SCRIPT = ROOT / "edge" / "report" / "artool.R"
PRINTED_BY_R = Path(__file__).with_name("printed_by_r")


def write_tables(folder):
    """The last participant leaves after one agent."""
    whole = Design(signals=(), answer_effect=1.0)
    designs = [*[whole] * (whole.people - 1), replace(whole, conditions=("empathetic",))]
    paths = [write_person(folder, design, 0, number) for number, design in enumerate(designs)]
    found = analyse(read_cohort(paths))
    for name in ("artool.csv", "tests.csv"):
        columns, rows = TABLES[name]
        with (folder / name).open("w", encoding="utf-8") as file:
            write_csv(file, columns.split(), rows(found))


def script_digest():
    return hashlib.sha256(SCRIPT.read_bytes()).hexdigest()
