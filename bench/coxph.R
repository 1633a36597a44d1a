# Times a loop over coxph on the tables in a folder that bench/comparison.py filled. Prints the
# seconds, and then each pathway's hazard ratio per SD with its interval.
library(survival)
setwd(commandArgs(TRUE)[1])
clinical <- read.delim("clinical.tsv", row.names = 1, stringsAsFactors = TRUE)
scores <- t(as.matrix(read.delim("scores.tsv", row.names = 1)))
model <- reformulate(c("activity", setdiff(names(clinical), c("time", "event"))), "Surv(time, event)")

one <- function(activity) {
  clinical$activity <- (activity - mean(activity)) / sd(activity)
  fit <- coxph(model, clinical)
  exp(coef(fit)[[1]] + c(0, -1, 1) * qnorm(0.975) * sqrt(fit$var[1, 1]))
}
invisible(one(scores[, 1])) # Loads what it needs.
seconds <- sum(system.time(found <- apply(scores, 2, one))[c("user.self", "sys.self")])
cat(seconds, format(found, digits = 12), sep = "\n")
