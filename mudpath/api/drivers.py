"""Reading what `mudpath.selection` needs, for every command that names drivers."""

from dataclasses import replace
from typing import Any

import pandas as pd

from mudpath.data import COPY_NUMBER, Cohort
from mudpath.data.kinds import FUSION
from mudpath.errors import MudpathError
from mudpath.io.cohort import read_cohort
from mudpath.io.reader import Reader
from mudpath.options.drivers import DriverOptions
from mudpath.options.sources import Sources
from mudpath.selection.drivers import Guides
from mudpath.stats.covariates import column_named
from mudpath.wording import counted, examples

_FEWEST_IN_STRATUM = 3


def read_alterations(
    reader: Reader, options: DriverOptions, mutations: Sources, **others: Any
) -> tuple[Cohort, Guides]:
    """The sequenced tumours with every kind of alteration. `others` go to `read_cohort`."""
    matrices = {COPY_NUMBER: options.cnv, FUSION: options.fusions}
    cohort = read_cohort(reader, options, mutations=mutations, matrices=matrices, **others)
    cohort = replace(cohort, alterations=reader.panels(options.panels, cohort.alterations))
    guides = Guides(
        lengths=None if options.lengths is None else reader.lengths(options.lengths),
        listed=None if options.driver_genes is None else reader.driver_genes(options.driver_genes),
        strata=None if options.strata is None else _strata(cohort, options.strata),
    )
    return cohort, guides


def _strata(cohort: Cohort, name: str) -> pd.Series:
    column = column_named(cohort.clinical, name)
    if column is None:
        found = f"Its columns are {examples(cohort.clinical.columns, 30)}."
        raise MudpathError(
            f"--strata names {name!r}, which is not a column of --clinical. "
            + (found if len(cohort.clinical.columns) else "Give the table that has it there.")
        )
    labels = cohort.clinical[column]
    levels, missing = labels.nunique(), int(labels.isna().sum())
    if not levels or levels * _FEWEST_IN_STRATUM > len(labels):
        raise MudpathError(
            f"--strata {column} has {counted(levels, 'value')} among "
            f"{counted(len(labels), 'tumour')}. It needs labels that many share, such as the "
            "cancer type."
        )
    unlabelled = f"; {counted(missing, 'tumour')} without one form another" * bool(missing)
    cohort.log.tell(f"Strata: {counted(levels, 'value')} of {column}{unlabelled}.")
    return labels
