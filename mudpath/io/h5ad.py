"""AnnData, in memory or in an .h5ad file, as tables."""

import warnings
from typing import Any

import pandas as pd

from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.io import columns, limits
from mudpath.io.files import File
from mudpath.io.table import FrameTable, Table, as_damage
from mudpath.wording import examples

_GENE_IDS = {*columns.GENE, "geneids", "genesymbols", "featurename"}


def is_anndata(source: Any) -> bool:
    if isinstance(source, File):
        return source.start(4) == b"\x89HDF"
    return hasattr(source, "obs_names") and hasattr(source, "to_df")


def matrix_table(source: Any, name: str, layer: str | None, log: InputLog) -> Table:
    """Genes x tumours, from `X`, a layer or `raw`, with the symbols and IDs that `var` has."""
    data = _loaded(source)
    layers = [str(each) for each in getattr(data, "layers", ()) if each]
    layers += ["raw"] * (getattr(data, "raw", None) is not None and "raw" not in layers)
    if layer not in (None, "X", *layers) or (
        layer in (None, "X") and getattr(data, "X", 0) is None
    ):
        raise MudpathError(
            f"{name} has no {f'layer {layer!r}' if layer else 'matrix X'}. "
            f"--layer takes one of its layers: {examples(layers, 20)}."
        )
    if layer == "raw" and "raw" not in data.layers:
        data, layer = data.raw.to_adata(), "X"
    if layer is None and layers:
        log.remark(f"Read X; --layer chooses among {examples(layers)}.")
    genes = getattr(data, "var", pd.DataFrame())
    limits.enforce(name, len(data.obs_names) * len(genes), limits.MATRIX_CELLS, "cells")
    limits.enforce(name, len(data.obs_names), limits.COLUMNS, "samples")
    frame = (data.to_df() if layer in (None, "X") else data.to_df(layer)).T
    labels = frame.index.astype(str)
    for column in genes:
        if columns.key(str(column)) in _GENE_IDS:
            others = genes[column].astype(object).fillna("").astype(str).tolist()
            is_counter = labels.equals(pd.RangeIndex(len(labels)).astype(str))
            labels = pd.Index(others) if is_counter else labels + "|" + pd.Index(others)
    return FrameTable(name, frame.set_axis(labels.rename("gene")))


def sample_table(source: Any, name: str) -> Table:
    """`obs`, as a clinical table."""
    samples = _loaded(source).obs
    return FrameTable(name, samples.rename_axis("Tumor_Sample_Barcode"))


def _loaded(source: Any) -> Any:
    if not isinstance(source, File):
        return source
    try:
        import anndata
    except ImportError as error:
        raise MudpathError(
            f"{source.name} needs anndata: pip install 'mudpath[h5ad]'. Or export a table of genes "
            "by tumours."
        ) from error
    import h5py

    with (
        as_damage(source, ".h5ad file"),
        source.open_raw() as stream,
        h5py.File(stream) as store,
        warnings.catch_warnings(action="ignore"),  # Repeated names, which are reported later.
    ):
        if "obs" not in store:
            raise MudpathError(f"{source.name} is HDF5, but not AnnData. Export it as a table.")
        return anndata.io.read_elem(store)
