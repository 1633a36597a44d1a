"""The kinds of alteration. A new kind needs a row here, and a reader."""

from dataclasses import dataclass

MUTATION, COPY_NUMBER = "mutation", "cnv"
AMPLIFICATION, DELETION, FUSION, FEATURE = "amplification", "deletion", "fusion", "feature"
COVARIATE = "covariate"
"""No alteration, but it stands among them in a model's terms."""


@dataclass(frozen=True)
class Kind:
    noun: str
    """What follows a gene's name in a sentence, as in `MET copy number`."""
    colour: str
    """Of Okabe and Ito's, which stay apart in every common form of colour blindness."""
    is_event: bool
    """A tumour has it or not, so a gene that an assay does not report is unaltered. Otherwise it
    is a measurement, and such a gene was not assayed."""
    participle: str = ""
    """Of an event, as in `TP53 mutated in 40%`."""


KINDS = {
    MUTATION: Kind("mutation", "#009e73", is_event=True, participle="mutated"),
    COPY_NUMBER: Kind("copy number", "#e69f00", is_event=False),
    AMPLIFICATION: Kind("amplification", "#d55e00", is_event=True, participle="amplified"),
    DELETION: Kind("deep deletion", "#0072b2", is_event=True, participle="deleted"),
    FUSION: Kind("fusion", "#cc79a7", is_event=True, participle="fused"),
    FEATURE: Kind("level", "#56b4e9", is_event=False),
    COVARIATE: Kind("covariate", "#8a9299", is_event=False),
}
"""By the name that tables have in their column `alteration`."""


def alteration_name(gene: str, kind: str) -> str:
    return gene if kind == COVARIATE else f"{gene} {KINDS[kind].noun}"
