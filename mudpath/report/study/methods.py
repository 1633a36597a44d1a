"""The methods of a study, merged from the sentences that its jobs wrote of themselves."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mudpath.pancancer.result import PanCancer
from mudpath.report.methods import Methods, paragraph
from mudpath.wording import counted

_NUMBER = re.compile(r"(?<![\w.-])(\d+(?:,\d{3})*(?:\.\d+)?)(?!\w)")


def study_methods(result: PanCancer) -> Methods:
    done = result.jobs[result.jobs["status"] == "done"]
    if done.empty:
        return Methods(["No job finished."], {})
    sizes = done.groupby("cohort", sort=False)["tumours"].max()
    sentences = [
        f"The study analysed {counted(len(sizes), 'cohort')} "
        f"({'; '.join(f'{cohort}, n = {size:,}' for cohort, size in sizes.items())}) with the "
        f"pathways of {', '.join(done['collection'].unique())}, each cohort on its own."
    ]
    for analysis, jobs in done.groupby("analysis", sort=False):
        names = [folder.partition("jobs/")[2] for folder in jobs["folder"]]
        written = {n: result.methods[n]["sentences"] for n in names if n in result.methods}
        sentences += merged(written)
        sentences += _differing({name: result.decided["jobs"][name]["options"] for name in names})
        if silent := len(names) - len(written):
            sentences.append(
                f"The settings of {counted(silent, f'{analysis} job')} from mudpath 0.1.0 are in "
                "run.json."
            )
    works = {key: work for job in result.methods.values() for key, work in job["works"].items()}
    return paragraph(result.run, works, *sentences, *_across_jobs(result))


def merged(written: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Each job's sentences, once. Numbers that differ become ranges, and a sentence that only
    some jobs wrote says which."""
    numbers: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(dict)
    place: dict[tuple[str, ...], int] = {}
    for job, sentences in written.items():
        for position, parts in enumerate(map(_NUMBER.split, sentences)):
            numbers[tuple(parts[::2])][job] = parts[1::2]
            place.setdefault(tuple(parts[::2]), position)
    for words in sorted(numbers, key=place.__getitem__):
        spans = [*map(_span, zip(*numbers[words].values(), strict=True)), ""]
        text = "".join(part for pair in zip(words, spans, strict=True) for part in pair)
        whom = _whom(list(numbers[words]), list(written))
        yield f"{whom[0].upper()}{whom[1:]}: {text}" if whom else text


def _span(numbers: Sequence[str]) -> str:
    ordered = sorted(set(numbers), key=lambda number: float(number.replace(",", "")))
    return ordered[0] + f" to {ordered[-1]}" * (len(ordered) > 1)


def _differing(options: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    """Which job had which value of a number that was set, as the ranges do not tell."""
    for name in next(iter(options.values())):
        jobs = defaultdict(list)
        for job, given in options.items():
            if type(given.get(name)) in (int, float) and name != "threads":
                jobs[given[name]].append(job)
        if len(jobs) > 1:
            values = (f"{value:,} {_whom(some, list(options))}" for value, some in jobs.items())
            yield f"The setting {name} was {'; '.join(values)}."


def _whom(some: list[str], jobs: list[str]) -> str:
    """By cohort, collection or predictors where one of these picks out `some`, else by name."""
    if len(some) == len(jobs):
        return ""
    for part, lead in enumerate(("in", "with the collection", "with the predictors")):
        names = list(dict.fromkeys(job.split("/")[part] for job in some))
        if [job for job in jobs if job.split("/")[part] in names] == some:
            return f"{lead} {', '.join(names)}"
    return f"in {', '.join(some)}"


def _across_jobs(result: PanCancer) -> list[str]:
    return [
        "The p-values for known drivers were adjusted across cohorts (Benjamini and Hochberg 1995)."
        * bool(len(result.known_drivers)),
        "Fits of one cohort were compared by Spearman correlation."
        * bool(len(result.correlations)),
        "Alterations outside the list of cancer genes that were among the top "
        f"{result.decided['candidate_rank']} drivers of their kind in two collections or more were "
        "called novel candidates." * ("cancer_gene" in result.drivers),
    ]
