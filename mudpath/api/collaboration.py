"""`enrich` and `collaborate`."""

from mudpath.api.public import public
from mudpath.api.result import Presented
from mudpath.collaboration import analysis
from mudpath.collaboration.results import Collaboration, Enrichment
from mudpath.io.cohort import read_cohort, reader_for
from mudpath.machine import Machine
from mudpath.options.collaboration import CollaborateOptions, EnrichOptions
from mudpath.report.collaboration.summary import collaboration_summary
from mudpath.report.content import Page
from mudpath.report.summary import Summary


class EnrichResult(Presented, Enrichment):
    """What `enrich` returns."""

    def _summary(self) -> Summary:
        return collaboration_summary(self)

    def _page(self) -> Page:
        from mudpath.report.collaboration.page import collaboration_page

        return collaboration_page(self)


class CollaborateResult(EnrichResult, Collaboration):
    """What `collaborate` returns."""


@public(EnrichOptions)
def enrich(options: EnrichOptions) -> EnrichResult:
    """Test every pathway for enrichment in harmful mutations, in each subtype.

    This is the first step of MUDPAC (Liu and Hu 2014): a weighted Kolmogorov-Smirnov test against
    shuffles of mutation status within tumours.

    Returns
    -------
    EnrichResult
        With the tables `enrichment`, `genes` and `members`.

    Examples
    --------
    >>> cohort = mudpath.simulate()
    >>> result = mudpath.enrich(cohort.mutations, cohort.gene_sets, permutations=200)
    >>> best = result.enrichment.head()
    """
    machine = Machine(options)
    found = analysis.enrich(read_inputs(options, machine), options, machine)
    return EnrichResult.of(found, options, machine)


@public(CollaborateOptions)
def collaborate(options: CollaborateOptions) -> CollaborateResult:
    """Find the enriched pathways of each subtype, and the group that is mutated together.

    This is MUDPAC (Liu and Hu 2014), with a second search that allows for shared genes and
    mutation burden.

    Returns
    -------
    CollaborateResult
        With the tables of `enrich`, and `groups` and `pairs`.

    Examples
    --------
    >>> cohort = mudpath.simulate()
    >>> result = mudpath.collaborate(
    ...     cohort.mutations, cohort.gene_sets, subtypes=cohort.subtypes, permutations=200
    ... )
    >>> group = result.steps("A", "adjusted")
    """
    machine = Machine(options)
    found = analysis.collaborate(read_inputs(options, machine), options, machine)
    return CollaborateResult.of(found, options, machine)


def read_inputs(options: EnrichOptions, machine: Machine) -> analysis.Inputs:
    with machine.timed("read"):
        reader = reader_for(options)
        cohort = read_cohort(
            reader,
            options,
            mutations=options.mutations,
            impact_column=options.impact_column,
            subtypes=options.subtypes,
            subtype_column=options.subtype_column,
        )
        lengths = coverage = None
        if options.lengths is not None:
            lengths = reader.lengths(options.lengths)
        if options.coverage is not None:
            coverage = reader.coverage(options.coverage, cohort.tumours)
        pathways = reader.pathways(
            options.pathways, network=options.network, all_maps=options.all_maps
        )
        reader.require_shared_genes(pathways, cohort.mutations.genes, "the mutations")
    return analysis.Inputs(cohort, pathways, lengths, coverage)
