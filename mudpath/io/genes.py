"""The one gene matcher.

A label is a symbol, an ID, or several of them joined by `|`, as in `TP53|7157`. Readers join a
table's symbol and ID columns that way.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mudpath.data.log import InputLog
from mudpath.io import cells, columns
from mudpath.io.table import Table
from mudpath.wording import counted, examples

_ID = re.compile(
    r"(?:HSA:|ENTREZ:|NCBIGENE:)?0*(?P<entrez>\d+)(?:\.0)?"
    r"|(?:ENSEMBL:)?(?P<ensembl>ENS[A-Z]*G\d{11})(?:\.[\d_]+)?"
    r"|(?P<hgnc>HGNC:\d+)"
    r"|UNIPROT(?:KB)?:(?P<uniprot>\w+)(?:-\d+)?"
)
_NO_NAME = re.compile(r"\W*|UNKNOWN|NONE|NA|TOTAL|-\d+|CHR(\d+|[XYM])")
_DATE = re.compile(
    r"(?P<day>\d\d?)[-./ ]+(?P<month>MAR|MRZ|MÄR|SEPT?|O[CK]T|NOV|DE[CZ]|FEB|APR)"
    r"\.?([-./ ](?P<year>\d{2,4}))?"
    r"|(?P<month_first>MAR|SEP|OCT|NOV|DEC|FEB|APR)[- ](?P<day_last>\d\d)"
    r"|(?P<year_first>\d{4})-(?P<month_number>\d\d)-(?P<day_number>\d\d)([ T][\d:]+)?"
    r"|\d\d?[/.]\d\d?[/.]\d{2,4}"
)
_FAMILIES_OF_MONTH = {
    **dict.fromkeys(("MAR", "MRZ", "MÄR", "03"), ("MARCH", "MARC")),
    **dict.fromkeys(("SEP", "SEPT", "09"), ("SEPT",)),
    **dict.fromkeys(("OCT", "OKT", "10"), ("OCT",)),
    **dict.fromkeys(("DEC", "DEZ", "12"), ("DEC",)),
}
_READING_FRAME = re.compile(r"(?:(?<=\bC[\dXY])|(?<=\bC\d\d))ORF(?=\d)")
_FEW = 0.1
_PLAIN = re.compile(r"(?!ENS|CHR|(UNKNOWN|NONE|NA|TOTAL)$)[A-Z][A-Z\d]*")


class _Label(NamedTuple):
    symbol: str
    """In upper case."""
    ids: tuple[str, ...] = ()
    date: str = ""


@dataclass
class GeneTable:
    """Approved symbols by ID and by upper-case name. Ambiguous keys map to ""."""

    by_id: dict[str, str] = field(default_factory=dict)
    by_name: dict[str, str] = field(default_factory=dict)


def read_gene_table(table: Table) -> GeneTable:
    """HGNC's complete set, or a custom download from it."""
    symbol = table.require(columns.SYMBOL, "column of approved symbols, such as `symbol`")
    others = {
        "alias": table.find(["aliassymbol", "aliassymbols", "synonyms"]),
        "previous": table.find(["prevsymbol", "previoussymbols"]),
        "entrez": table.find([*columns.ENTREZ, "ncbigeneidsuppliedbyncbi"]),
        "ensembl": table.find([*columns.ENSEMBL, "ensemblidsuppliedbyensembl"]),
        "hgnc": table.find(["hgncid"]),
        "uniprot": table.find(["uniprotids"]),
        "status": table.find(["status"]),
    }
    present = {role: column for role, column in others.items() if column is not None}
    if not present.keys() - {"status"}:
        raise table.lacks("IDs or other symbols, as HGNC's complete set has")
    raw = table.read([symbol, *present.values()])[0]
    symbols, text = cells.strings(raw[0]), dict(zip(present, raw[1:], strict=True))
    if "status" in text:
        withdrawn = np.array(["ithdrawn" in s for s in cells.strings(text["status"])], dtype=bool)
        symbols = np.where(withdrawn, "", np.array(symbols, dtype=object)).tolist()
    found = GeneTable()
    for role in ("alias", "previous"):
        if role in text:
            found.by_name |= _index(text[role], symbols)
    found.by_name |= {name.upper(): name for name in symbols if name}
    for role in ("entrez", "ensembl", "hgnc", "uniprot"):
        if role in text:
            found.by_id |= _index(pc.replace_substring(text[role], ".0", ""), symbols)
    return found


def _index(column: pa.ChunkedArray, symbols: list[str]) -> dict[str, str]:
    lists = pc.split_pattern(pc.replace_substring(pc.utf8_upper(column), ",", "|"), "|")
    lists = lists.combine_chunks()
    keys = pc.utf8_trim_whitespace(lists.flatten()).to_pylist()
    index: dict[str, str] = {}
    for name, row in zip(keys, pc.list_parent_indices(lists).to_numpy().tolist(), strict=True):
        symbol = symbols[row]
        if symbol and name not in cells.MISSING and index.setdefault(name, symbol) != symbol:
            index[name] = ""
    return index


class GeneMatcher:
    def __init__(self, log: InputLog, table: GeneTable | None = None) -> None:
        self._log = log
        self.has_table = table is not None
        self._table = table or GeneTable()
        self._learnt: dict[str, str] = {}
        """What each ID that the table lacks is called in this run. It never changes."""
        self._seen: set[str] = set()

    def match(self, labels: Iterable[str], source: str, *, learn: bool = True) -> dict[str, str]:
        """The gene of each label; "" for one that names none.

        `learn` trusts the labels' pairs of symbol and ID for the files that follow.
        """
        genes = {label: label for label in labels}
        has_ids = any("|" in label for label in genes)
        parsed = {label: _parse(label) for label in genes if has_ids or not self._is_final(label)}
        lent = _lone_ids(parsed.values())
        if learn:
            self._learn(parsed.values())
        notes: dict[str, dict[str, str]] = defaultdict(dict)
        for label, parts in parsed.items():
            if not parts.ids and parts.symbol in lent:
                parts = parts._replace(ids=lent[parts.symbol])
            if not learn and any(map(self._learnt.get, parts.ids)):
                parts = parts._replace(symbol="")  # A diagram's caption yields to a known ID.
            genes[label], action, reason = self._resolve(label, parts)
            if action == "renamed" and not learn and not parsed[label].symbol and parts.ids:
                action = "translated"
            if action and label:
                notes[action][label] = reason
        self._seen.update(genes.values())
        self._report(source, notes, [label for label in notes["dropped"] if parsed[label].date])
        return genes

    def names_of(self, genes: Iterable[str]) -> list[str]:
        """What this run calls genes that an earlier one has matched. Nothing is logged."""
        return [self._resolve(gene, _parse(gene))[0] or gene for gene in genes]

    def synonyms(self, genes: Iterable[str]) -> dict[str, str]:
        """The table's other names and IDs for these genes, as a run without it would have them."""
        wanted = set(genes)
        names = {_spelled(n): gene for n, gene in self._table.by_name.items() if gene in wanted}
        ids = {n: gene for n, gene in self._table.by_id.items() if gene in wanted}
        return {name: gene for name, gene in (names | ids).items() if name != gene}

    def hidden_matches(self, first: set[str], second: set[str]) -> set[str]:
        """Symbols of `second` with no known ID, if `first` has many IDs that they may stand for."""
        ids = {name for name, gene in self._learnt.items() if name == gene}
        if self.has_table or len((first - second) & ids) <= _FEW * len(first):
            return set()
        return second - first - set(self._learnt.values())

    def share_known(self, labels: Collection[str]) -> float:
        """The share that is recognisably genes. Aliases and bare numbers could be anything."""
        known = sum(
            parts.symbol == (self._table.by_name.get(parts.symbol) or "?").upper()
            or (parts.symbol != "" and _spelled(parts.symbol) in self._seen)
            or any(name.startswith("ENS") for name in parts.ids)
            for parts in map(_parse, labels)
        )
        return known / max(1, len(labels))

    def _is_final(self, label: str) -> bool:
        """Most labels are a gene's own symbol, and need no parsing."""
        if self.has_table:
            return self._table.by_name.get(label) == label
        return _PLAIN.fullmatch(label) is not None and "ORF" not in label

    def _learn(self, labels: Iterable[_Label]) -> None:
        for parts in sorted(parts for parts in labels if parts.ids and parts.symbol):
            gene = self._by_id(parts.ids) or self._by_symbol(parts.symbol)
            for name in parts.ids:
                self._learnt.setdefault(name, gene)

    def _by_id(self, ids: tuple[str, ...]) -> str:
        return next(filter(None, map(self._table.by_id.get, ids)), "")

    def _by_symbol(self, symbol: str) -> str:
        return self._table.by_name.get(symbol) or _spelled(symbol)

    def _resolve(self, label: str, parts: _Label) -> tuple[str, str, str]:
        """The gene, then the action and reason for `inputs.tsv`, if any."""
        if "_PAR_Y" in label:
            return "", "dropped", "the Y chromosome's copy of a gene on X"
        gene = self._by_id(parts.ids) if parts.ids else ""
        if not gene and parts.symbol:
            gene = self._by_symbol(parts.symbol)
            if self.has_table and not self._table.by_name.get(parts.symbol):
                ambiguous = parts.symbol in self._table.by_name
                why = "a name of several genes" if ambiguous else "not in the gene table"
                return gene, "unmatched", f"{why}; kept as {gene}"
        gene = gene or next(filter(None, map(self._learnt.get, parts.ids)), "")
        gene = gene or self._from_date(parts.date)
        if not gene and parts.ids:
            gene = self._learnt.setdefault(parts.ids[0], parts.ids[0])
        if not gene:
            why = "a spreadsheet date that may be several genes" if parts.date else "names no gene"
            return "", "dropped", why
        if gene in parts.ids:
            return gene, "unmatched", f"an ID with no known symbol; kept as {gene}"
        if gene == label.partition("|")[0]:
            return gene, "", ""
        return gene, "renamed", f"to {gene}"

    def _from_date(self, date: str) -> str:
        match = _DATE.fullmatch(date)
        if not match:
            return ""
        month = match["month"] or match["month_first"] or match["month_number"]
        day = int(match["day"] or match["day_last"] or match["day_number"] or 0)
        if day == 1 and int(match["year"] or match["year_first"] or 99) % 100 <= 15:
            return ""  # Some spreadsheets take SEPT2 for the first of September 2002.
        names = [f"{family}{day}" for family in _FAMILIES_OF_MONTH.get(month, ())]
        names = ["SEP15"] if names == ["SEPT15"] else names
        genes = {self._table.by_name[name] for name in names if name in self._table.by_name}
        return genes.pop() if len(genes) == 1 else ""

    def _report(self, source: str, notes: dict[str, dict[str, str]], dates: list[str]) -> None:
        if translated := notes.pop("translated", None):  # Pathway files have thousands of IDs.
            reason = "from ID to symbol"
            self._log.record(source, "gene", [counted(len(translated), "ID")], "renamed", reason)
        for action, reasons in notes.items():
            self._log.record(source, "gene", reasons, action, reasons.values())
        counts = [f"{len(found):,} {action}" for action, found in sorted(notes.items()) if found]
        if counts:
            needs_table = "unmatched" in notes and not self.has_table
            advice = " (--gene-table matches IDs to symbols)" if needs_table else ""
            self._log.remark(f"Gene names: {', '.join(counts)}{advice}.")
        if dates:
            self._log.remark(
                f"A spreadsheet turned {counted(len(dates), 'dropped name')} into dates "
                f"({examples(dates)}); an ID column settles them"
                f"{'' if self.has_table else ', and --gene-table settles most'}."
            )


@lru_cache(maxsize=2**17)
def _parse(label: str) -> _Label:
    text = unicodedata.normalize("NFKC", label).upper()
    if _PLAIN.fullmatch(text):
        return _Label(text)
    symbol, ids, date = "", [], ""
    for part in re.sub(r" \((\d+)\)", r"|\1", text).split("|"):
        part = part.strip()
        if match := _ID.fullmatch(part):
            ids += [name for name in match.groups() if name and name != "0"]
        elif _DATE.fullmatch(part):
            date = part
        elif not symbol and not _NO_NAME.fullmatch(part):
            symbol = part
    return _Label(symbol, tuple(ids), date)


def _lone_ids(labels: Iterable[_Label]) -> dict[str, tuple[str, ...]]:
    """The IDs of symbols that a file gives one set of IDs only, for its rows that lack them."""
    ids: dict[str, tuple[str, ...]] = {}
    for parts in labels:
        if parts.symbol and parts.ids and ids.setdefault(parts.symbol, parts.ids) != parts.ids:
            ids[parts.symbol] = ()
    return ids


def _spelled(symbol: str) -> str:
    """Human symbols are upper case, except as in C9orf72."""
    return _READING_FRAME.sub("orf", symbol) if "ORF" in symbol else symbol


def gene_columns(table: Table) -> list[int]:
    """The table's best symbol column, and its ID columns."""
    symbols = table.find_all(columns.SYMBOL)
    ids = [c for c in symbols[1:] if any(s.startswith("ENSG") for s in table.sampled(c))]
    return symbols[:1] + table.find_all(columns.GENE_ID) + ids


def gene_labels(text: Iterable[pa.ChunkedArray]) -> pd.Categorical:
    """Each row's label, from the columns of `gene_columns`."""
    labels, *others = map(cells.categories, text)
    for other in others:
        labels = cells.joined(labels, other, "|")
    return labels
