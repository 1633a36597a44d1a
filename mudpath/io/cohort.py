"""The one place where a command's inputs become a `Cohort`."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import pandas as pd

from mudpath.data import COPY_NUMBER, KINDS, Alterations, Cohort, Source
from mudpath.data.gaps import fill_gaps, measured_tumours
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.io.reader import Reader
from mudpath.options.cohort import AlterationOptions, CohortOptions
from mudpath.options.sources import Labels, Sources
from mudpath.progress import no_progress
from mudpath.wording import counted, examples

_MATRIX_READERS: dict[str, Callable[[Reader, Source], pd.DataFrame]] = {
    COPY_NUMBER: Reader.copy_number,
}
"""For each kind of alteration but mutations."""


def reader_for(options: CohortOptions) -> Reader:
    return Reader(options.gene_table, options.progress or no_progress)


def read_cohort(
    reader: Reader,
    options: CohortOptions,
    *,
    expression: Source | None = None,
    scores: Source | None = None,
    mutations: Sources | None = None,
    impact_column: str | None = None,
    matrices: Mapping[str, Source | None] | None = None,
) -> Cohort:
    """Read whichever inputs are given. `matrices` are the other alterations, by kind.

    With activity (`expression` or `scores`) to explain, the cohort is the tumours that all inputs
    share, and has no gaps. Without, it is the sequenced tumours, whatever else they lack.
    """
    activity = {}
    if expression is not None:
        activity["expression"] = reader.expression(expression)
    if scores is not None:
        activity["scores"] = reader.scores(scores)
    sides = {name: matrix.columns for name, matrix in activity.items()}
    calls = None
    if mutations is not None:
        assert isinstance(options, AlterationOptions)
        calls = reader.mutations(
            mutations,
            samples=options.samples,
            impact_column=impact_column,
            pass_only=options.pass_only,
        )
        sides["mutations"] = calls.tumours
    by_kind = {
        kind: _MATRIX_READERS[kind](reader, source)
        for kind, source in (matrices or {}).items()
        if source is not None
    }
    if activity and (calls or by_kind):
        tumours, by_kind = _complete(reader, sides, by_kind)
        activity = {name: matrix[tumours] for name, matrix in activity.items()}
        calls = calls and calls.of_tumours(tumours)
    else:
        tumours = next(iter([*sides.values(), *(matrix.columns for matrix in by_kind.values())]))
        by_kind = {kind: _sequenced(by_kind[kind], kind, tumours, reader.log) for kind in by_kind}
    return Cohort(
        tumours=tumours,
        patients=tumours.to_series(),
        alterations=Alterations(tumours, calls, by_kind),
        expression=activity.get("expression"),
        scores=activity.get("scores"),
        clinical=pd.DataFrame(index=tumours),
        gene_names=reader.genes,
        log=reader.log,
    )


def with_subtypes(
    reader: Reader, cohort: Cohort, source: Labels | None, column: str | None
) -> Cohort:
    """With the labels of those tumours that have one. Without a source, each is `all`."""
    if source is None:
        return replace(cohort, subtypes=pd.Series("all", index=cohort.tumours))
    return replace(cohort, subtypes=reader.subtypes(source, cohort.tumours, column).sort_index())


def _complete(
    reader: Reader, sides: dict[str, pd.Index], by_kind: dict[str, pd.DataFrame]
) -> tuple[pd.Index, dict[str, pd.DataFrame]]:
    """The tumours on all sides and in all matrices, and the matrices of them without gaps."""
    measured = {
        KINDS[kind].noun: measured_tumours(matrix, kind, KINDS[kind].noun, reader.log)
        for kind, matrix in by_kind.items()
    }
    tumours = reader.common_tumours(sides | measured)
    return tumours, {
        kind: fill_gaps(matrix[tumours], kind, KINDS[kind].noun, reader.log)
        for kind, matrix in by_kind.items()
    }


def _sequenced(matrix: pd.DataFrame, kind: str, tumours: pd.Index, log: InputLog) -> pd.DataFrame:
    """The columns of `matrix` that are among the sequenced `tumours`."""
    noun, absent = KINDS[kind].noun, tumours.difference(matrix.columns)
    if len(absent) == len(tumours):
        raise MudpathError(
            f"The mutations ({examples(tumours)}) and the {noun} "
            f"({examples(matrix.columns)}) have no tumour in common. Name them alike in both."
        )
    unsequenced = matrix.columns.difference(tumours)
    log.record(kind, "tumour", unsequenced, "dropped", "is not in the mutations")
    log.record(kind, "tumour", absent, "not assayed", f"has no {noun}")
    if len(unsequenced):
        log.tell(
            f"Left out {counted(len(unsequenced), 'tumour')} with {noun} only. --samples "
            "lists the sequenced tumours, if some have no mutation."
        )
    if len(absent):
        log.tell(f"{noun.capitalize()} counts as not assayed in {counted(len(absent), 'tumour')}.")
    return matrix[tumours[tumours.isin(matrix.columns)]]
