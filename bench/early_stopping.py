"""How far early stopping moves r2_pred from that of the whole grid, on six TCGA cohorts.

python -m bench.early_stopping DATA_FOLDER
"""

import argparse
from pathlib import Path

import numpy as np

from bench.lasso_inputs import problems
from mudpath.backends import get_backend

_COHORTS = ("LUAD", "LUSC", "GBM", "UVM", "ACC", "CHOL")
_NOTICEABLE = 0.005


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cancer", type=int, default=1329, help="pathways on cancer genes")
    parser.add_argument("--all", type=int, default=100, help="pathways on all genes")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    backend = get_backend("numpy", options.threads)
    print(
        f"| Cohort | Tumours | Genes | Pathways | Changed by over {_NOTICEABLE} | Largest change |"
    )
    print("|---" * 6 + "|")
    for cohort in _COHORTS:
        for genes, problem in problems(_files(options.data, cohort)).items():
            responses = problem.sample(getattr(options, genes))
            stopped, whole = (
                problem.lasso(backend, full_path=full_path).r2_pred(responses)
                for full_path in (False, True)
            )
            change = np.abs(whole - stopped)
            cells = (
                *(cohort, len(responses), genes, f"{len(change):,}"),
                *(f"{np.mean(change > _NOTICEABLE):.1%}", f"{change.max():.3f}"),
            )
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def _files(data: Path, cohort: str) -> dict[str, Path]:
    matrices = ("expression", "mutations", "cnv")
    return {
        **{name: data / f"tcga/{cohort}/{name}.tsv.gz" for name in matrices},
        "pathways": data / "pathways/c2.cp.v6.2.symbols.gmt",
        "cancer_genes": data / "genes/intogen_2020.tsv",
    }


if __name__ == "__main__":
    main()
