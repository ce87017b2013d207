"""Finds a plain table's columns, from the user's map and from headers that need none."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from edge.common.errors import InputError
from edge.readers.formats.labels import is_marker, with_sites
from edge.readers.options import Mapped, Options, is_unit, signal_of
from edge.readers.recording import listed
from edge.readers.source import Source
from edge.readers.text.cells import is_missing, key, loose_number, shown, words
from edge.readers.text.table import Table, find_table, top_lines
from firmware_bridge.labels import Named, channels_named
from firmware_bridge.sites import UNUSED
from firmware_bridge.units import is_known, microvolts_in

_UNNAMED = "EEG"
_ROLES = {
    "time": re.compile(r"t|times?|time_?stamps?|unix(_?time)?|date_?time|elapsed(_time)?|seconds"),
    "ppg": re.compile(r"ppg|bvp|pleth|ppg_?(\d+|ir|infrared|red|gr(ee)?n|ambient)"),
    "eda": re.compile(r"eda|gsr|(skin_)?conductance"),
    _UNNAMED: re.compile(r"(eeg|exg|ch|channel|eeg_ch(annel)?)_?\d+"),
}
# Neither matches a whole header that was split at the wrong separator.
_BRACKETED = re.compile(r"([^,;|\t]+?)\s*[(\[]([^,;|\t]*)[)\]]")
_SUFFIXED = re.compile(r"([^,;|\t]+?)(?:[ _]+in)?[ _/]+([^,;|\s_/]+)")
_FAILED = re.compile(r"#[A-Z]+[/!?]|[-+]?[Ii]nf")  # A value that went wrong, and not a unit.
_AS_UNIT = re.compile(r"[(\[].*[)\]]|-+")  # Any unit in brackets, or a dash for none.
_POSITION = re.compile(r"#([1-9]\d{0,3})")


@dataclass(frozen=True, slots=True)
class Field:
    role: str
    index: int
    name: str
    unit: str
    """Empty if nothing names one."""
    is_mapped: bool = False


def find_fields(source: Source, options: Options) -> tuple[Table, list[Field], list[str]] | None:
    """The table of samples, the columns to use, and notes. None if no line can be its header."""
    entries = options.columns.entries if options.columns else ()
    used = [entry for entry in entries if entry.column != UNUSED]
    if used and all(_POSITION.fullmatch(entry.column) for entry in used):
        return _by_position(source, used)
    if not (table := _under_header(source, used, options)):
        return None
    header = table.header
    table, units = _below_units(table)
    # Whoever maps one site has chosen among them.
    has_sites = any(signal_of(entry.role) == "eeg" for entry in used)
    if options.is_one_of_several:
        elsewhere = [entry for entry in used if not _indices(header, entry)]
        used = [entry for entry in used if entry not in elsewhere]
        # A signal comes from one file, but each has its own times and markers.
        entries = tuple(e for e in entries if e not in elsewhere or signal_of(e.role))
    fields = [_mapped(table, entry, units) for entry in used]
    taken = {field.index for field in fields}
    for index, cell in enumerate(header):
        role, unit = _obvious(cell)
        is_settled = any(entry.role == role for entry in entries) or index in taken
        if role and not is_settled and not (has_sites and signal_of(role) == "eeg"):
            fields.append(Field(role, index, cell, unit or units[index]))
    fields, notes = _with_sites(fields, options, source)
    _check(table, fields)
    taken = {field.index for field in fields}
    if unused := [shown(cell) for index, cell in enumerate(header) if cell and index not in taken]:
        notes.append(f"{source}: left out the columns {listed(unused)}. To use one, see --columns.")
    return table, fields, notes


def _under_header(source: Source, used: Sequence[Mapped], options: Options) -> Table | None:
    """A line that has all that is needed comes first, since a title may name a sensor too."""
    wanted = {key(entry.column) for entry in used if not _POSITION.fullmatch(entry.column)}

    def names(cells: list[str]) -> set[str]:
        return {key(name) for cell in cells for name in (cell, _split(cell)[0])}

    def roles(cells: list[str]) -> set[str | None]:
        """Empty unless one is a signal."""
        found = {role for role, _ in map(_obvious, cells)}
        return found if any(role and signal_of(role) for role in found) else set()

    tests: list[Callable[[list[str]], object]] = []
    if wanted:
        tests += [lambda cells: wanted <= names(cells), lambda cells: wanted & names(cells)]
    if not wanted or options.is_one_of_several:
        tests += [
            lambda cells: "time" in roles(cells),
            lambda cells: roles(cells) and None not in roles(cells),
            lambda cells: roles(cells) and options.columns is not None,
        ]
    return next(filter(None, (find_table(source, test) for test in tests)), None)


def _obvious(cell: str) -> tuple[str | None, str]:
    """The role and unit of a header such as Fp1, eda_uS or Time (ms)."""
    if role := _role(cell):
        return role, ""
    name, unit = _split(cell)
    role = _role(name)
    # A suffix may be anything, as in eda_tonic; what is in brackets is a unit, known or not.
    if role and (_BRACKETED.fullmatch(cell) or _is_unit_suffix(role, unit)):
        return role, unit
    return None, ""


def _is_unit_suffix(role: str, suffix: str) -> bool:
    """A pulse may have any unit, but ppg_quality is not a pulse."""
    return bool(microvolts_in(suffix)) if role == "ppg" else is_unit(role, suffix)


def _role(name: str) -> str | None:
    if is_marker(name):
        return "marker"
    for role, pattern in _ROLES.items():
        if pattern.fullmatch(key(name)):
            return role
    (named,) = channels_named([name])
    return named[1] if named and named[0] == "eeg" else None


def _split(cell: str) -> tuple[str, str]:
    match = _BRACKETED.fullmatch(cell) or _SUFFIXED.fullmatch(cell)
    return (match[1], match[2].strip()) if match else (cell, "")


def _is_value(cell: str) -> bool:
    """However its digits were typed: one that cannot be read is then refused, not passed over."""
    return not math.isnan(loose_number(words(cell))) or bool(re.search(r"\d:\d\d", cell))


def _below_units(table: Table) -> tuple[Table, list[str]]:
    for row in table.top(1):
        if _are_units([cell for cell in row.cells if not is_missing(cell)]):
            return table.below(row.line), [unit.strip("-") for unit in table.padded(row)]
    return table, [""] * len(table.header)


def _are_units(cells: Sequence[str]) -> bool:
    """A pulse may have any unit, so a word alone may as well be a first sample that went wrong."""
    if any(_is_value(cell) or _FAILED.match(cell) for cell in cells):
        return False
    differing = {cell for cell in cells if not re.search(r"\d", cell)}
    return len(differing) > 1 or any(is_known(c) or _AS_UNIT.fullmatch(c) for c in cells)


def _indices(header: Sequence[str], entry: Mapped) -> list[int]:
    if position := _POSITION.fullmatch(entry.column):
        return list(range(len(header))[int(position[1]) - 1 :][:1])
    wanted = key(entry.column)
    indices = [i for i, cell in enumerate(header) if key(cell) == wanted]
    return indices or [i for i, cell in enumerate(header) if key(_split(cell)[0]) == wanted]


def _mapped(table: Table, entry: Mapped, units: Sequence[str]) -> Field:
    header, indices = table.header, _indices(table.header, entry)
    if len(indices) != 1:
        raise InputError(
            f"{table.place(table.header_line)} has {'more than one' if indices else 'no'} column "
            f"{shown(entry.column)}. Map one of {listed([*map(shown, header)])}, or a position "
            "such as #2."
        )
    cell, (_, suffix) = header[indices[0]], _split(header[indices[0]])
    own_unit = suffix if is_unit(entry.role, suffix) or _BRACKETED.fullmatch(cell) else ""
    return Field(entry.role, indices[0], cell, entry.unit or own_unit or units[indices[0]], True)


def _by_position(
    source: Source, entries: Sequence[Mapped]
) -> tuple[Table, list[Field], list[str]] | None:
    """Whatever stands above the first row of values is passed over."""
    fields = [
        Field(e.role, int(e.column[1:]) - 1, f"column {e.column}", e.unit, True) for e in entries
    ]
    indices = [field.index for field in fields if field.role != "marker"]

    def is_row(cells: list[str]) -> bool:
        return all(index < len(cells) and _is_value(cells[index]) for index in indices)

    if not (table := find_table(source, is_row)):
        return None
    n_spare = max(field.index for field in fields) + 1 - len(table.header)
    table = replace(table.without_header(), header=table.header + ("",) * n_spare)
    _check(table, fields)
    if all(field.role != "time" for field in fields):
        table = _from_lost_rows(table)
    return table, fields, []


def _from_lost_rows(table: Table) -> Table:
    """With no header, the first samples may be lost ones, which stand above the first values."""
    for line, text in reversed([*enumerate(top_lines(table.source), 1)][: table.first_line - 1]):
        cells = [cell.strip(' "') for cell in text.split(table.separator)]
        if not all(is_missing(cell) or _is_value(cell) for cell in cells):
            break
        if any(cells) or '"' in text:
            table = replace(table, first_line=line)
    return table


def _with_sites(
    fields: list[Field], options: Options, source: Source
) -> tuple[list[Field], list[str]]:
    eeg = sorted((f for f in fields if signal_of(f.role) == "eeg"), key=lambda field: field.index)
    if all(field.role == _UNNAMED for field in eeg):  # ch10 follows ch9, wherever it stands.
        eeg.sort(key=lambda field: int(re.findall(r"\d{1,9}", key(field.name))[0]))
    own: list[Named] = [None if f.role == _UNNAMED else ("eeg", f.role) for f in eeg]
    names, notes = with_sites(own, range(len(eeg)), options, source, is_known_eeg=True)
    sited = [replace(f, role=named[1]) for f, named in zip(eeg, names, strict=True) if named]
    return [field for field in fields if field not in eeg] + sited, notes


def _check(table: Table, fields: Sequence[Field]) -> None:
    place = table.place(table.header_line)
    if not any(signal_of(field.role) for field in fields):
        raise InputError(
            f"{place} has no column of EEG, PPG or EDA. Name them with --columns or --channels."
        )
    for field in fields:
        first = next(other for other in fields if other.role == field.role)
        if first is not field and field.role not in ("marker", "ppg"):
            raise InputError(
                f"{place}: {shown(first.name)} and {shown(field.name)} could both be "
                f"{field.role}. Choose one, as in --columns {field.role}=COLUMN."
            )
        if signal_of(field.role) and field.unit and not is_unit(field.role, field.unit):
            raise InputError(
                f"{place}: {shown(field.name)} has the unknown unit {shown(field.unit)}. "
                f"Give the real one, as in --columns {field.role}=COLUMN:UNIT."
            )
