"""The options that say what a cohort is read from. `mudpath.io.cohort` acts on them."""

from dataclasses import dataclass
from typing import Annotated

from mudpath.options.declaration import Input, Options, Setting
from mudpath.options.sources import GeneSets, Labels, Names, Source, Sources

# An input that some function takes by position is declared by that function's own class, under
# one of these types, so that the class sets the order.
_MUTATIONS = Input("A MAF, a folder of them, or a 0/1 matrix; one or several.", "PATH", many=True)
_EXPRESSION = Input("Expression, genes x tumours.")
_PATHWAYS = Input("GMT, KGML, GPML or SIF: a file, a folder or an archive.", "PATH")
_SUBTYPES = Input("Each tumour's subtype.")

Mutations = Annotated[Sources, _MUTATIONS]
OptionalMutations = Annotated[Sources | None, _MUTATIONS]
Expression = Annotated[Source, _EXPRESSION]
OptionalExpression = Annotated[Source | None, _EXPRESSION]
Pathways = Annotated[GeneSets, _PATHWAYS]
OptionalPathways = Annotated[GeneSets | None, _PATHWAYS]
Subtypes = Annotated[Labels, _SUBTYPES]
OptionalSubtypes = Annotated[Labels | None, _SUBTYPES]

SubtypeColumn = Annotated[
    str | None, Setting("The column of --subtypes with the labels.", metavar="NAME")
]
CopyNumber = Annotated[Source | None, Input("Copy number, genes x tumours.")]
Scores = Annotated[Source | None, Input("Activity that is scored already, pathways x tumours.")]
AllMaps = Annotated[bool, Setting("Keep KEGG's global and disease maps.")]


@dataclass(frozen=True, kw_only=True)
class CohortOptions(Options):
    """What every analysis of a cohort takes."""


@dataclass(frozen=True, kw_only=True)
class AlterationOptions(CohortOptions):
    """What every analysis of alterations takes."""

    samples: Annotated[
        Names | None, Input("The sequenced tumours, with those that have no mutation.")
    ] = None
    pass_only: Annotated[bool, Setting("Keep only calls whose FILTER is PASS.")] = False
