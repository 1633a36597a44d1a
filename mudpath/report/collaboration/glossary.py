"""What the columns of the tables of `enrich` and `collaborate` mean."""

MEANINGS = {
    "beyond_chance": "Whether p_adjusted is under the threshold",
    "coverage": "Share of tumours with a non-synonymous mutation in the pathway",
    "expected": "Share of tumours that chance would put in both, given what each covers",
    "in_group": "Whether the gene is in a pathway of the published search's group",
    "interaction_factor": "From 0 to 1: high when close neighbours are mutated in other tumours",
    "log_score": "mutation_factor x (1 + interaction_factor)",
    "mcr": "Share of tumours mutated in every pathway up to this step",
    "mutation_factor": "Impact per kilobase and tumour, times non-synonymous over silent count",
    "mutation_rate": "Share of tumours with a non-synonymous mutation in the gene",
    "observed": "Share of tumours mutated in both",
    "p_adjusted": "p against shuffles that keep gene frequencies, burden and shared genes",
    "p_uniform": "p against mutations dealt to tumours at random, as published",
    "p_without_top_gene": "The same test with the highest-scoring gene left out",
    "q": "False discovery rate (Benjamini-Hochberg)",
    "q_exclusive": "False discovery rate for mutual exclusivity",
    "q_together": "False discovery rate for co-occurrence",
    "search": "paper: as published; adjusted: allowing for shared genes and mutation burden",
    "statistic": "The weighted Kolmogorov-Smirnov statistic, from 0 to 1",
    "top_gene_rate": "Share of tumours mutated in the pathway's most mutated gene",
    "top_gene_share": "The highest-scoring gene's share of the pathway's weight",
}
