"""What a study found, in plain words."""

from collections import defaultdict
from collections.abc import Mapping

from mudpath.models.drivers import DRIVER_Q, in_turns
from mudpath.pancancer.comparisons import KEYS
from mudpath.pancancer.result import PanCancer
from mudpath.report.models.names import driver_names
from mudpath.report.summary import Card, Listing, Summary
from mudpath.stats.significance import SIGNIFICANT
from mudpath.wording import counted, examples


def study_summary(result: PanCancer) -> Summary:
    counts = result.jobs["status"].value_counts()
    states = ", ".join(f"{counts[s]:,} {s}" for s in ("done", "failed", "pending") if s in counts)
    cohorts = counted(result.jobs["cohort"].nunique(), "cohort")
    cards = [
        Card("Pathway activity:", _fits(result)),
        Card("Across the fits:", _across_fits(result)),
        Card("Pathways mutated together:", _groups(result)),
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


def _fits(result: PanCancer) -> list[Listing]:
    if result.predictability.empty:
        return []
    passed = result.drivers[result.drivers.reindex(columns=["q"])["q"] <= DRIVER_Q]
    drivers = {
        key: ", ".join(driver_names(in_turns(rows, 3))) for key, rows in passed.groupby(KEYS)
    }
    rows = []
    for fit in result.predictability.to_dict("records"):
        key, significant = tuple(fit[name] for name in KEYS), fit["significant"]
        share = "untested" if significant is None else f"{significant:,} of {fit['pathways']:,}"
        cells = ["/".join(key), f"{fit['tumours']:,}", share, f"{fit['best_r2_pred']:.2f}"]
        rows.append([*cells, drivers.get(key, "")])
    headings = ["", "tumours", f"pathways at q <= {SIGNIFICANT}", "best r2_pred", "top drivers"]
    return [Listing(headings, rows)]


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


def _groups(result: PanCancer) -> list[str]:
    if result.groups.empty:
        return []
    lines = []
    for key, steps in result.groups.groupby([*KEYS[:2], "subtype"], sort=False):
        paper, adjusted = (steps[steps["search"] == s] for s in ("paper", "adjusted"))
        beyond = "; ".join(adjusted["name"]) if len(adjusted) > 1 else "none"
        lines.append(
            f"{key[0]}/{key[1]}, {key[2]}: a group of {counted(len(paper), 'pathway')}, first "
            f"{steps['name'].iloc[0]}. Together beyond chance: {beyond}."
        )
    return lines
