"""What a study found, in plain words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from mudpath.comparison.features import ACTIVITY, GENE, PATHWAY
from mudpath.models.drivers import in_turns
from mudpath.pancancer.comparisons import KEYS
from mudpath.pancancer.drivers import GROUP, driver_genes, group_names, group_sizes
from mudpath.pancancer.result import PanCancer
from mudpath.report.models.names import driver_names
from mudpath.report.summary import Card, Line, Link, Listing, Summary, Text, first_few, joined
from mudpath.selection.interactions import INTERACTION_Q
from mudpath.stats.significance import DRIVER_Q, SIGNIFICANT
from mudpath.wording import counted, examples, percent

_GENES_NAMED, _PATHWAYS_NAMED, _PAIRS_NAMED, _EACH_KIND = 8, 4, 2, 2


def study_summary(result: PanCancer) -> Summary:
    counts = result.jobs["status"].value_counts()
    states = ", ".join(f"{counts[s]:,} {s}" for s in ("done", "failed", "pending") if s in counts)
    cohorts = counted(result.jobs["cohort"].nunique(), "cohort")
    cards = [
        Card("Under selection:", _selection(result)),
        Card("Pathway activity:", _fits(result)),
        Card("Across the fits:", _across_fits(result)),
        *_comparisons(result),
        Card("MUDPAC, the published method:", _groups(result)),
        *(Card(title, [error]) for error, title in _failures(result.errors).items()),
    ]
    jobs = f"{counted(len(result.jobs), 'job')} in {cohorts}: {states}."
    return [jobs, *(card for card in cards if card.items)]


def failure_lines(errors: Mapping[str, str]) -> list[str]:
    """`errors` are by job."""
    return [f"{title}\n  {error}" for error, title in _failures(errors).items()]


def _failures(errors: Mapping[str, str]) -> dict[str, str]:
    jobs = defaultdict(list)
    for name, error in errors.items():
        jobs[error].append(name)
    return {error: f"Failed: {', '.join(names)}" for error, names in jobs.items()}


def _selection(result: PanCancer) -> list[Line]:
    if result.selection.empty:
        return []
    genes = driver_genes(result.genes).sort_values("mutation_rate", ascending=False, kind="stable")
    genes_of = dict(list(genes.groupby(group_names(genes))))
    pairs = result.interactions[result.interactions["level"] == "gene"]
    pairs = pairs.assign(q=pairs[["q_together", "q_exclusive"]].min(axis="columns"))
    pairs = pairs[pairs["q"] <= INTERACTION_Q].sort_values("q", kind="stable")
    pairs = pairs.drop_duplicates([*GROUP, "a", "b"])
    pairs_of = dict(list(pairs.groupby(group_names(pairs))))
    lines, sizes = [], group_sizes(result.genes)
    for name, rows in result.selection.groupby(group_names(result.selection), sort=False):
        size = f"{name} ({counted(sizes[str(name)], 'tumour')}): "
        if rows["p"].isna().all():
            lines.append(Line(size + "too few to test."))
            continue
        own = genes_of.get(name, genes[:0])
        links = [Link("gene", gene) for gene in own["gene"]]
        text = [
            size,
            counted(len(own), "driver gene"),
            ": " * bool(links),
            *first_few(links, _GENES_NAMED),
            ".",
        ]
        notes = [_leading(rows), _pairs(pairs_of.get(name, pairs[:0]))]
        lines.append(Line(text, joined(list(filter(None, notes)), " ")))
    shared = result.recurrence[result.recurrence["n_cohorts"] > 1]
    counts: list[Text] = [
        [Link("gene", gene), f" ({n})"] for gene, n in shared[["gene", "n_cohorts"]].values
    ]
    return lines + [Line(["In several cohorts: ", *first_few(counts, _GENES_NAMED), "."])] * bool(
        counts
    )


def _leading(selection: pd.DataFrame) -> Text:
    """Of the first collection that has any."""
    rows = selection[selection["leading"]]
    rows = rows[rows["collection"].isin(rows["collection"].head(1))]
    named: list[Text] = [
        [Link("pathway", row["pathway"], row["name"]), f" {percent(row['altered'])}"]
        for row in rows.dropna(subset="altered").nlargest(len(rows), "altered").to_dict("records")
    ]
    return ["Pathways altered: ", *first_few(named, _PATHWAYS_NAMED), "."] if named else ""


def _pairs(pairs: pd.DataFrame) -> str:
    named = [
        f"{row['a']} {'with' if row['q'] == row['q_together'] else 'excludes'} {row['b']}"
        for row in pairs.to_dict("records")
    ]
    return f"Pairs: {examples(named, _PAIRS_NAMED)}." * bool(named)


def _fits(result: PanCancer) -> list[Listing]:
    if result.predictability.empty:
        return []
    drivers = {key: _top_drivers(rows) for key, rows in result.drivers.groupby(KEYS)}
    rows = []
    for fit in result.predictability.to_dict("records"):
        key, significant = tuple(fit[name] for name in KEYS), fit["significant"]
        share = "untested" if significant is None else f"{significant:,} of {fit['pathways']:,}"
        cells = ["/".join(key), f"{fit['tumours']:,}", share, f"{fit['best_r2_pred']:.2f}"]
        rows.append([*cells, drivers.get(key, "")])
    headings = ["", "tumours", f"pathways at q <= {SIGNIFICANT}", "best r2_pred", "top drivers"]
    return [Listing(headings, rows)]


def _top_drivers(rows: pd.DataFrame) -> str:
    if "q" not in rows or rows["q"].isna().all():  # A job of release 0.1.0.
        return "untested"
    passed = rows[rows["q"] <= DRIVER_Q]
    return ", ".join(driver_names(in_turns(passed, 3))) if len(passed) else "none"


def _across_fits(result: PanCancer) -> list[str]:
    lines = []
    known = result.correlations.dropna(subset="spearman")
    for key, rows in known.groupby(["measure", "within", "first", "second"], sort=False):
        measure, within, first, second = key
        lines.append(
            f"Median Spearman correlation of {measure} between {first} and {second} "
            f"({within}): {rows['spearman'].median():.2f}."
        )
    tested = result.known_drivers.dropna(subset="q")
    for (collection, predictors), rows in tested.groupby(KEYS[1:], sort=False):
        lines.append(
            f"Known drivers rank high in {(rows['q'] <= SIGNIFICANT).sum()} of "
            f"{counted(len(rows), 'cohort')} ({collection}/{predictors}, q <= {SIGNIFICANT})."
        )
    for cohort, rows in result.candidates.dropna(subset="worst_q").groupby("cohort", sort=False):
        lines.append(f"Novel candidates in {cohort}: {examples(driver_names(rows), 3)}")
    return lines


def _comparisons(result: PanCancer) -> Iterator[Card]:
    table = result.comparison
    for name, rows in table.groupby("comparison", sort=False):
        lines = []
        for (cohort, collection), tested in rows.groupby(KEYS[:2], sort=False):
            where = f"{cohort}, {collection}" if rows["collection"].nunique() > 1 else cohort
            passed = tested[tested["q"] <= SIGNIFICANT]
            leading = passed[passed["like"] == ""].groupby("kind", sort=False).head(_EACH_KIND)
            count = f"{len(passed):,}" if len(passed) else "none"
            lines.append(
                Line(
                    f"{where}: {count} of {counted(len(tested), 'feature')} at q <= {SIGNIFICANT}.",
                    joined(list(map(_related, leading.to_dict("records"))), "; "),
                )
            )
        yield Card(f"Comparison {name}:", lines)


def _related(row: Mapping[Any, Any]) -> Text:
    link = Link("gene" if row["kind"] == GENE else "pathway", row["feature"], row["name"])
    what = " activity" if row["kind"] == ACTIVITY else " altered"
    if row["kind"] == PATHWAY:
        what += f" ({examples(row['genes'].split(','), 3)})"
    return [link, f"{what}: {row['reading']}"]


def _groups(result: PanCancer) -> list[str]:
    if result.groups.empty:
        return []
    steps = result.groups[result.groups["search"] == "adjusted"]
    lines = [
        f"{group_names(rows).iloc[0]} ({collection}): {'; '.join(rows['name'])}."
        for (*_, collection), rows in steps.groupby([*GROUP, "collection"], sort=False)
        if len(rows) > 1
    ]
    lead = "Pathways are mutated together beyond what shared genes and burden explain in"
    return [f"{lead}:", *lines] if lines else [f"{lead} no cohort."]
