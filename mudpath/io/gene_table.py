"""The table that `--gene-table` names: HGNC's, or a microarray platform's."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mudpath.io import cells, columns
from mudpath.io.table import Table

_MEMBER_ENDINGS = ("1", "2", "3", "A", "B", "G", "CA", "CB", "ALPHA", "BETA", "GAMMA")
_NOT_ONE_GENE = {
    *("ERK", "MEK", "MAPK", "PI3K", "RAS", "RAF", "RAC", "PKA", "PKB", "AMPK", "NFKB", "NF-KB"),
    *("ROS", "DAG", "PIP3", "IP3", "NO", "ATP", "GTP", "TCR", "ER", "P110", "P85"),
}
"""Families and molecules in the language of pathways, though some gene has been called so."""


@dataclass
class GeneTable:
    """Approved symbols by ID and by upper-case name. Ambiguous keys map to ""."""

    by_id: dict[str, str] = field(default_factory=dict)
    by_name: dict[str, str] = field(default_factory=dict)
    approved: set[str] = field(default_factory=set)
    """The symbols that are their own key."""
    aliases: set[str] = field(default_factory=set)
    """The names that are not, and never were, an approved symbol."""
    by_probe: dict[str, str] = field(default_factory=dict)
    bands: dict[str, str] = field(default_factory=dict)
    """Each gene's cytogenetic band, such as 7p11.2."""

    def is_family(self, name: str) -> bool:
        """PKC is an alias of PRRT2, but PKCA and PKCB show what most people mean by it."""
        if name in _NOT_ONE_GENE:
            return True
        members = {self.by_name.get(name + ending) for ending in _MEMBER_ENDINGS}
        return name in self.aliases and len(members - {None, ""} | {self.by_name[name]}) > 2


def read_gene_table(table: Table) -> GeneTable:
    """HGNC's complete set or a custom download from it, or probes with their symbols."""
    what = "column of approved symbols, such as `symbol`"
    symbol = table.require(columns.SYMBOL, what, "gene")
    others = {
        "alias": table.find(["aliassymbol", "aliassymbols", "synonyms"]),
        "previous": table.find(["prevsymbol", "previoussymbols"]),
        "entrez": table.find([*columns.ENTREZ, "ncbigeneidsuppliedbyncbi"]),
        "ensembl": table.find([*columns.ENSEMBL, "ensemblidsuppliedbyensembl"]),
        "hgnc": table.find(["hgncid"]),
        "uniprot": table.find(["uniprotids"]),
        "probe": table.find(["id", "probeid", "probesetid", "probe"]),
        "status": table.find(["status"]),
        "band": table.find([*columns.BAND, "chromosome"]),
    }
    present = {role: column for role, column in others.items() if column is not None}
    if not present.keys() - {"status", "band"}:
        raise table.lacks("IDs or other symbols, as HGNC's complete set has")
    raw = table.read([symbol, *present.values()])[0]
    symbols, text = cells.strings(raw[0]), dict(zip(present, raw[1:], strict=True))
    symbols = ["" if "///" in name else name for name in symbols]  # A probe of several genes.
    if "status" in text:
        withdrawn = np.array(["ithdrawn" in s for s in cells.strings(text["status"])], dtype=bool)
        symbols = np.where(withdrawn, "", np.array(symbols, dtype=object)).tolist()
    aliases, previous = (
        _index(text[r], symbols) if r in text else {} for r in ("alias", "previous")
    )
    official = previous | {name.upper(): name for name in symbols if name}
    found = GeneTable(by_name=aliases | official, aliases=aliases.keys() - official.keys())
    found.approved = {name for name in symbols if found.by_name.get(name) == name} - {""}
    for role in ("entrez", "ensembl", "hgnc", "uniprot"):
        if role in text:
            found.by_id |= _index(pc.replace_substring(text[role], ".0", ""), symbols)
    if "probe" in text:
        found.by_probe = dict(zip(cells.strings(text["probe"]), symbols, strict=True))
    if "band" in text:
        found.bands = dict(zip(symbols, cells.strings(text["band"]), strict=True))
    return found


def _index(column: pa.ChunkedArray, symbols: list[str]) -> dict[str, str]:
    lists = pc.split_pattern(pc.replace_substring(pc.utf8_upper(column), ",", "|"), "|")
    lists = lists.combine_chunks()
    keys = pc.utf8_trim_whitespace(lists.flatten())
    genes = np.array(symbols, dtype=object)[pc.list_parent_indices(lists).to_numpy()]
    is_given = ~np.asarray(pc.is_in(keys, pa.array(cells.MISSING))) & (genes != "")
    names, genes = keys.filter(is_given).to_numpy(zero_copy_only=False), genes[is_given]
    index = dict(zip(names.tolist(), genes.tolist(), strict=True))
    if len(index) < len(names):
        last = np.array(list(map(index.get, names.tolist())), dtype=object)
        index.update(dict.fromkeys(names[last != genes], ""))
    return index
