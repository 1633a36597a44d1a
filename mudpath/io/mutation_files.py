"""Any number of files, folders and archives of mutations become one table of text."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.io import cells, columns, limits, maf
from mudpath.io.annotations import list_table, read_samples
from mudpath.io.choices import Choices
from mudpath.io.files import File, expanded, gather, one_file
from mudpath.io.portal import SEQUENCED, study_parts
from mudpath.io.table import Table, open_table, table_of
from mudpath.io.vcf import is_vcf, read_vcf

_SUFFIXES = (".tsv", ".txt", ".csv", ".xlsx", ".parquet")
_OWN_SUFFIXES = (".maf", ".vcf", ".bcf")
_NOT_MUTATIONS = re.compile(r"manifest|^(annotations\.|readme|license|meta_|cases_)|_uncalled")
_NO_ROWS = re.compile(rb"\s*(#version [\d.]+\s*)?")


@dataclass
class MutationFiles:
    name: str
    """What messages call them."""
    choices: Choices
    impact_column: str | None
    patient_column: str | None
    log: InputLog
    listed: list[str] = field(default_factory=list)
    """The sequenced tumours that the files list or stand for."""
    _empty: list[str] = field(default_factory=list)
    """Files without a row."""

    def _files(self, source: str | os.PathLike[str]) -> list[File]:
        """A cBioPortal study gives its calls and its case list; any other folder, what may fit."""
        parts = study_parts(expanded(source))
        others = (p for suffix in _OWN_SUFFIXES for p in expanded(source).glob(f"*{suffix}*"))
        if "mutations" not in parts or set(others) - {parts["mutations"]}:
            return gather(source, self.log, _may_hold_mutations)
        paths = (parts[part] for part in ("mutations", "sequenced") if part in parts)
        return [one_file(path, self.log) for path in paths]

    def tables(self, source: Any) -> Iterator[Table]:
        if not isinstance(source, str | os.PathLike):
            yield open_table(source, self.log, "mutation").choose(self.choices)
            return
        files, blank, refusals = [], [], []
        skipped: list[str] = []
        for file in self._files(source):
            if f"{PurePath(file.stem).name}.txt" == SEQUENCED:
                self.listed += read_samples(list_table(file)).names
            elif _NO_ROWS.fullmatch(file.start()):
                blank.append(file.name)
            else:
                files.append(file)
        # A file of no bytes is a tumour's only if it is named as the others are.
        endings = {maf.ending_of_file(file.name) for file in files}
        for name in blank:
            is_alike = not files or maf.ending_of_file(name) in endings
            (self._empty if is_alike else skipped).append(name)
        for file in files:
            if is_vcf(file):
                yield self._vcf(file)
                continue
            table = table_of(file)
            is_meant = len(files) == 1 or file.suffix in _OWN_SUFFIXES
            if is_meant or _has_chosen_columns(table, self.choices):
                table.choose(self.choices)
            if is_meant or maf.has_calls(table):
                yield table
            else:
                refusals.append(file.name)
        if files and len(refusals) == len(files):
            raise MudpathError(
                f"{source} holds no table with genes, tumours and variant classes. Give one of its "
                "files, to be told what that lacks."
            )
        self.log.record(
            str(source), "file", refusals + skipped, "skipped", "it is no table of mutations"
        )

    def _vcf(self, file: File) -> Table:
        table = read_vcf(file, self.choices, self.impact_column)
        return table.choose(Choices(values={"skip": self.choices.values.get("skip", [])}))

    def stack(self, tables: Iterator[Table], *, has_samples: bool, needs_filter: bool) -> pa.Table:
        """All files' rows. With a list of samples, no file need stand for a tumour."""
        parts, size, headed = [], 0, 0
        by_first_row: dict[str, list[pa.Table]] = defaultdict(list)
        unnamed: dict[str, str] = {}
        for table in tables:
            rows = maf.read_rows(table, self.impact_column, self.patient_column, self.log)
            own = maf.own_cohort(table, rows)
            alike = by_first_row[str(rows[:1].to_pylist())]
            if rows.num_rows and any(map(rows.equals, alike)):
                self.log.record(self.name, "file", [table.name], "skipped", "a copy of another")
                self.log.remark("Skipped a file that is a copy of another.")
                continue
            alike.append(rows)
            for tumour in maf.unnamed_tumours(table, rows):
                first = unnamed.setdefault(tumour, table.name)
                if first != table.name and not maf.are_parts_of_one_tumour(
                    first, table.name, tumour
                ):
                    raise MudpathError(
                        f"{first} and {table.name} would both be the tumour {tumour!r}. "
                        "Give each its real name in a column Tumor_Sample_Barcode, or in its "
                        f"file's name with {self.choices.option('tumours', 'files')}."
                    )
            if needs_filter and "filter" not in rows.column_names:
                raise table.lacks("FILTER column, which --pass-only needs", "filter")
            size += rows.num_rows
            limits.enforce(self.name, size, limits.ROWS, "rows")
            parts.append(rows)
            self.listed += own
            if not rows.num_rows and not own:
                self._empty.append(table.name)
                headed += 1
        if not size and not has_samples and not self.listed:
            raise MudpathError(f"{self.name} has a header but no mutations.")
        if (files := len(parts) + len(self._empty) - headed) > 1:
            self.log.remark(f"{files:,} files, {len(self._empty):,} of them empty.")
        if self._empty and not has_samples:
            self.listed += self._tumours_of_empty_files(self._empty, parts)
        return pa.concat_tables(parts, promote_options="default")

    def _tumours_of_empty_files(self, files: list[str], parts: list[pa.Table]) -> list[str]:
        if any(len(set(cells.strings(rows["tumour"])) - {""}) > 1 for rows in parts):
            self.log.record(self.name, "file", files, "skipped", "it has no rows")
            return []
        stems = [maf.tumour_of_file(name) for name in files]
        names = stems if len(set(stems)) == len(stems) else files
        reason = "an empty file among files of one tumour each: a tumour without mutations"
        self.log.record(self.name, "tumour", names, "added", reason)
        return names


def _may_hold_mutations(name: str) -> bool:
    is_table = name.endswith(_SUFFIXES) and not _NOT_MUTATIONS.search(name)
    return is_table or name.endswith(_OWN_SUFFIXES) or name == SEQUENCED


def _has_chosen_columns(table: Table, choices: Choices) -> bool:
    names = filter(None, map(choices.get, columns.ROLES))
    return all(columns.key(name) in table.keys for name in names)
