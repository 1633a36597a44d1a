"""Find a text table's delimiter and header from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from mudpath.errors import MudpathError
from mudpath.io import limits
from mudpath.io.cells import is_number
from mudpath.io.columns import KNOWN, key
from mudpath.io.files import File, not_a_table, not_text

_LINES = 40
_CHARACTERS = 2**21
_MOST_SKIPPED = 100_000
_NO_DELIMITER = "\x1f"

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


@dataclass(frozen=True)
class Layout:
    delimiter: str
    preamble: list[list[str]]
    """The cells of the comments and titles above the header."""
    header: list[str]
    """One name for each column."""
    header_line: int
    """Counted from 0."""
    rows: dict[int, list[str]]
    """The first rows below the header, by line."""


def find_layout(file: File) -> Layout:
    lines = dict(_head(file))
    body = [n for n, line in lines.items() if not _is_comment(line)]
    if not lines:
        raise MudpathError(f"{file.name} is empty.")
    delimiter = _delimiter([lines[n] for n in body] or list(lines.values()))
    rows = {n: split(line, delimiter) for n, line in lines.items()}
    line = _header_line(rows, body)
    if line is None:
        raise MudpathError(f"{file.name} is empty apart from comments.")
    if "\ufffd" in lines[line]:
        raise not_text(file.name)
    below = {n: row for n, row in rows.items() if n > line and (n in body or len(trim(row)) > 1)}
    header = rows[line]
    if line not in body:
        header[0] = header[0].lstrip("# ")
    header = _fitted(header, [row for n, row in below.items() if n in body])
    limits.enforce(file.name, len(header), limits.COLUMNS, "columns")
    return Layout(delimiter, [rows[n] for n in rows if n < line], header, line, below)


def split(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\n")
    if '"' not in line:
        return line.split(delimiter)
    row = next(csv.reader([line], delimiter=delimiter))
    is_stray = delimiter == "\t" and line.count('"') % 2
    return split_at_tabs(line) if is_stray else row


def split_at_tabs(line: str) -> list[str]:
    """For a line with a quotation mark that is only text."""
    return [re.sub(r'^"(.*)"$', r"\1", cell) for cell in line.rstrip("\n").split("\t")]


def trim(row: list[str]) -> list[str]:
    """A row without its trailing blank cells."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]


def has_known_name(row: list[str]) -> bool:
    return any(key(cell) in KNOWN for cell in row[:200])


def _head(file: File) -> Iterator[tuple[int, str]]:
    """The first lines that hold anything, with their numbers."""
    found = size = 0
    for number, line in enumerate(file.lines()):
        if "\0" in line:
            raise not_a_table(file.name)
        size += len(line)
        limits.enforce(file.name, number - found, _MOST_SKIPPED, "blank and comment lines")
        limits.enforce(file.name, size, 8 * limits.LINE_BYTES, "characters in its first lines")
        if not re.fullmatch(r'[\s,;"]*', line):
            yield number, line
            found += not _is_comment(line)
        if found >= _LINES or (found >= 5 and size > _CHARACTERS):
            return


def _is_comment(line: str) -> bool:
    return line.startswith(("#", '"#', "sep=", "!", '"!', "^")) and not line.startswith("#N/A")


def _delimiter(lines: list[str]) -> str:
    tabbed = ["\t" in line for line in lines]
    if all(tabbed[-2:]) or 2 * sum(tabbed) >= len(lines):
        return "\t"

    def evenness(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(split(line, delimiter)) for line in lines)
        lines_alike, width = max((n, width) for width, n in widths.items())
        return (lines_alike, width) if width > 1 else (0, 0)

    best = max(";,", key=evenness)
    if evenness(best)[0]:
        return best
    alike, width = evenness(" ")
    is_list = width == 2 and len({line.partition(" ")[0] for line in lines[-3:]}) == 1  # Case 1...
    return " " if alike >= max(2, len(lines) - 1) and not is_list else _NO_DELIMITER


def _header_line(rows: dict[int, list[str]], body: list[int]) -> int | None:
    first = next(iter(rows.values()))
    if re.fullmatch(r"#1\.[23]", first[0].strip()) and len(body) > 1:
        return body[1]  # A GCT file gives its dimensions first.
    widths = {n: len(trim(rows[n])) for n in body}
    width = sorted(widths.values())[len(body) // 2] if body else 0
    line = next((n for n in body if 2 * widths[n] > width or has_known_name(rows[n])), None)
    if line is not None and has_known_name(rows[line]):
        return line
    comments = [n for n in rows if n not in widths and (line is None or n < line)]
    if comments and has_known_name(rows[comments[-1]]) and len(rows[comments[-1]]) >= max(width, 2):
        return comments[-1]
    if line is None:
        return None
    for n in body[body.index(line) + 1 :][:4]:
        names_more = len({*rows[n], ""}) > len({*rows[line], ""})
        if has_known_name(rows[n]) and (names_more or width == 1):
            return n
    above = [n for n in body if n < line]
    if above and width == 2 and len(rows[above[-1]]) == 1 and is_number(rows[line][-1]):
        return above[-1]  # R's header over one column of numbers, not a title.
    return line


def _fitted(header: list[str], rows: list[list[str]]) -> list[str]:
    """The header at the width of its rows, where all of them differ from it in a known way."""
    widths = {len(row) for row in rows}
    if len(widths) != 1:
        return header
    extra = widths.pop() - len(header)
    if extra < 0:
        return header if any(header[extra:]) else header[:extra]
    # ANNOVAR has one name for all its last columns, and some programs end rows with a delimiter.
    if key(header[-1]) == "otherinfo" or all(len(trim(row)) <= len(header) for row in rows):
        return header + [""] * extra
    return ["", *header] if extra == 1 else header  # R writes no cell above its row names.
