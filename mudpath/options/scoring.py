"""The options of `score`, and of every analysis that scores expression on its way."""

import os
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from mudpath.errors import MudpathError, require_range
from mudpath.options import cohort
from mudpath.options.declaration import Input, Setting


@dataclass(frozen=True, kw_only=True)
class ScoringOptions(cohort.ExpressionOptions):
    method: Annotated[
        Literal["gsva", "ssgsea", "zscore", "plage"], Setting("How to score a pathway in a tumour.")
    ] = "gsva"
    kernel: Annotated[
        Literal["auto", "gaussian", "poisson", "none"],
        Setting("GSVA's kernel; auto takes gaussian, or poisson for counts left as they are."),
    ] = "auto"
    transform: Annotated[
        Literal["auto", "depth", "log2", "none"],
        Setting("auto corrects counts for depth, and takes log2(x + 1) of them and of TPM."),
    ] = "auto"
    min_size: Annotated[int, Setting("Fewest varying genes in a scored pathway.", 2)] = 3
    max_size: Annotated[int | None, Setting("Most varying genes in a scored pathway.")] = None
    all_maps: cohort.AllMaps = False

    def check(self) -> None:
        super().check()
        if self.method != "gsva" and self.kernel not in ("auto", "none"):
            raise MudpathError(
                f"--method {self.method} has no kernel: --kernel {self.kernel} is for gsva."
            )
        if self.max_size is not None:
            require_range("--max-size", self.max_size, self.min_size)


@dataclass(frozen=True)
class ScoreOptions(ScoringOptions):
    """Score each pathway's activity in each tumour, from expression."""

    COMMAND = "score"
    ARGUMENTS = ("expression",)

    expression: cohort.Expression
    pathways: cohort.OptionalPathways = None
    _: KW_ONLY
    reference: Annotated[
        str | os.PathLike[str] | object | None,
        Input("Score on this cohort's scale: reference.mudpath, or the folder that score wrote."),
    ] = None
    any_scale: Annotated[bool, Setting("Score samples that lie far from --reference too.")] = False
    no_reference: Annotated[bool, Setting("Do not write reference.mudpath.")] = False
    all_samples: cohort.AllSamples = False

    def check(self) -> None:
        super().check()
        if self.pathways is None and self.reference is None:
            raise MudpathError("Give --pathways, the gene sets to score, or a --reference.")
