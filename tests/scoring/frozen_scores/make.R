# Writes the other files in this folder: run `Rscript make.R` here. R 4.2.2, GSVA 1.46.0.
suppressMessages(library(GSVA))
set.seed(1)
genes <- 400
tumours <- 14

# Overdispersed counts, from genes that are mostly zero to genes in the hundreds of thousands.
means <- exp(runif(genes, -1, 12)) * exp(outer(rnorm(genes, 0.3, 0.4), rnorm(tumours)))
counts <- matrix(rnbinom(genes * tumours, mu = means, size = 8), genes)
dimnames(counts) <- list(sprintf("G%03d", sample(genes)), sprintf("T%02d", 1:tumours))
counts <- counts[apply(counts, 1, sd) > 0, ]
# Genes with the same counts in another order tie, but in R rounding errors would rank them.
counts <- counts[!duplicated(t(apply(counts, 1, sort))), ]
sets <- lapply(c(5, 8, 13, 21, 34, 55, 89, 144), sample, x = rownames(counts))
names(sets) <- sprintf("SET%d", seq_along(sets))

logged <- log2(counts + 1)
scores <- list(
  gaussian = gsva(logged, sets, verbose = FALSE),
  poisson = gsva(counts, sets, kcdf = "Poisson", verbose = FALSE),
  none = gsva(logged, sets, kcdf = "none", verbose = FALSE),
  ssgsea = gsva(logged, sets, method = "ssgsea", verbose = FALSE),
  zscore = gsva(logged, sets, method = "zscore", verbose = FALSE),
  plage = gsva(logged, sets, method = "plage", verbose = FALSE)
)

write_tsv <- function(table, file) write.table(table, file, sep = "\t", quote = FALSE, row.names = FALSE)
write_tsv(data.frame(gene = rownames(counts), counts), "counts.tsv")
writeLines(paste(names(sets), "", sapply(sets, paste, collapse = "\t"), sep = "\t"), "sets.gmt")
rows <- Map(function(run, s) data.frame(run, pathway = rownames(s), round(s, 8)), names(scores), scores)
write_tsv(do.call(rbind, rows), "scores.tsv")
