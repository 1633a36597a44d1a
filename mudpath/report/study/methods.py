"""The methods of a study, whose jobs need not all have had the same options."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from mudpath.options.models import FitOptions
from mudpath.pancancer.result import PanCancer
from mudpath.report.collaboration import methods as collaboration
from mudpath.report.methods import FALSE_DISCOVERY, Methods, paragraph
from mudpath.report.models import methods as activity
from mudpath.report.scoring import methods as scoring
from mudpath.wording import counted

Records = Mapping[str, Mapping[str, Any]]


def study_methods(result: PanCancer) -> Methods:
    done, records = result.jobs[result.jobs["status"] == "done"], result.decided["jobs"]
    if done.empty:
        return Methods("No job finished.", [])
    sizes = done.groupby("cohort", sort=False)["tumours"].max()
    fits = {name: record for name, record in records.items() if "folds" in record["options"]}
    searches = {name: record for name, record in records.items() if name not in fits}
    return paragraph(
        result.run,
        activity.REFERENCES | collaboration.REFERENCES,
        f"The study analysed {counted(len(sizes), 'cohort')} "
        f"({'; '.join(f'{cohort}, n = {size:,}' for cohort, size in sizes.items())}) with the "
        f"pathways of {', '.join(done['collection'].unique())}.",
        *(_fits(result, fits) if fits else []),
        _each(searches, _search),
    )


def _each(records: Records, sentence: Callable[[Mapping[str, Any]], str]) -> str:
    """One sentence if it holds for all jobs; else each variant, with whom it holds for."""
    jobs = defaultdict(list)
    for name, record in records.items():
        jobs[sentence(record)].append(name)
    if len(jobs) == 1:
        return next(iter(jobs))
    cohorts = {
        text: list(dict.fromkeys(n.split("/")[0] for n in names)) for text, names in jobs.items()
    }
    by_cohort = sum(map(len, cohorts.values())) == len({name.split("/")[0] for name in records})
    whom = cohorts if by_cohort else jobs
    return " ".join(f"In {', '.join(whom[text])}: {text}" for text in jobs)


def _fits(result: PanCancer, fits: Records) -> list[str]:
    nulls = sorted({record["settled"]["null_fits"] for record in fits.values()})
    count = f"{nulls[0]:,}" + f" to {nulls[-1]:,}" * (len(nulls) > 1)
    sets = {
        name.split("/")[2]: "all genes" if record["options"]["all_genes"] else "a list of genes"
        for name, record in fits.items()
    }
    rank = result.decided["candidate_rank"]
    return [
        _each(fits, _scoring),
        "Following Frost and Amos (2018), each pathway's activity was regressed on indicators of "
        "non-silent mutation and, where given, gene-level copy number, of "
        f"{' and, separately, of '.join(f'{genes} ({name})' for name, genes in sets.items())}.",
        _each(fits, lambda record: activity.lasso(FitOptions(**record["options"]))),
        f"p-values came from the pooled predictive R² of {count} fits per job to scores whose "
        f"tumours were shuffled; {FALSE_DISCOVERY}" * bool(nulls[-1]),
        activity.DRIVER_WEIGHT,
        f"{activity.KNOWN_DRIVERS} Its p-values were adjusted across cohorts (Benjamini and "
        "Hochberg 1995)." * bool(len(result.known_drivers)),
        "Runs of one cohort were compared by Spearman correlation."
        * bool(len(result.correlations)),
        f"Alterations outside the list of cancer genes that were among the top {rank} drivers in "
        "two collections or more were called novel candidates, unless a single tumour had the "
        "mutation or no model of the fit was beyond chance." * ("cancer_gene" in result.drivers),
    ]


def _scoring(record: Mapping[str, Any]) -> str:
    settled = record["settled"]
    return (
        f"Pathway activity was scored by {scoring.SCORES[settled['method']]}"
        f"{scoring.KERNELS.get(settled['kernel'], '')}"
        f"{', after a log2(x + 1) transform' * (settled['transform'] == 'log2')}."
    )


def _search(record: Mapping[str, Any]) -> str:
    options, settled = record["options"], record["settled"]
    return (
        "Pathways were ranked by enrichment in harmful mutations following MUDPAC (Liu and Hu "
        f"2014), with {settled['permutations']:,} permutations within tumours where there were "
        f"enough silent mutations. Groups were grown among the top {options['top']:,} (margin "
        f"{options['margin']:g}, p < {options['max_p']:g}) against "
        f"{settled['group_permutations']:,} uniform assignments of mutations to tumours, as "
        "published, and against as many gene × tumour matrices shuffled with both margins fixed "
        "(Besag and Clifford 1989); only the latter are called beyond chance."
    )
