"""The options of `enrich` and `collaborate`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from mudpath.errors import MudpathError
from mudpath.options import cohort
from mudpath.options.declaration import Input, Setting
from mudpath.options.drivers import BUILT_IN_PATHWAYS, DriverOptions
from mudpath.options.sources import Source


@dataclass(frozen=True)
class EnrichOptions(DriverOptions):
    """Name the driver genes, and the pathways under selection."""

    COMMAND = "enrich"
    ARGUMENTS = ("mutations",)

    mutations: cohort.Mutations
    pathways: cohort.Pathways = BUILT_IN_PATHWAYS
    _: KW_ONLY
    subtypes: cohort.OptionalSubtypes = None
    subtype_column: cohort.SubtypeColumn = None
    coverage: Annotated[
        Source | None, Input("Covered bases, genes x tumours; used before --lengths.")
    ] = None
    network: Annotated[Source | None, Input("Gene interactions, for pathways without a graph.")] = (
        None
    )
    impact_column: Annotated[
        str | None,
        Setting("Scores of missense mutations.  [default: MA:FIS, if any]", metavar="NAME"),
    ] = None
    all_maps: cohort.AllMaps = False
    permutations: Annotated[
        int | None,
        Setting(
            "Shuffles of every null.  [default: 5,000; for enrichment up to 20 per pathway if "
            "more, and each pathway stops once its p is settled]",
            low=1,
            metavar="B",
        ),
    ] = None
    alpha: Annotated[
        float, Setting("The weakest interaction of two genes that counts.", 1e-50, 1)
    ] = 0.005

    def check(self) -> None:
        super().check()
        if self.subtype_column is not None and self.subtypes is None:
            raise MudpathError("--subtype-column names a column of --subtypes; give that file too.")


@dataclass(frozen=True, kw_only=True)
class CollaborateOptions(EnrichOptions):
    """Name the driver genes and pathways, and those that go together or exclude each other."""

    COMMAND = "collaborate"

    top: Annotated[int, Setting("How many enriched pathways are candidates.", 1, 1000)] = 60
    margin: Annotated[
        float, Setting("How far coverage must exceed a pathway's most mutated gene.", 0, 1)
    ] = 0.05
    max_p: Annotated[float, Setting("A pathway joins when its p is below this.", 0, 1)] = 0.01
    unconstrained: Annotated[bool, Setting("Add a search with neither rule.")] = False
