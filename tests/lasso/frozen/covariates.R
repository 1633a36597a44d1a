# Writes covariates.tsv and glmnet_covariates.tsv; run in this folder, after make.R.
# Frozen with glmnet 5.0.
library(glmnet)
set.seed(2)
cohort <- as.matrix(read.delim("cohort.tsv", header = FALSE))
fold <- cohort[, 1]
x <- cohort[, -(1:3)]
n <- nrow(x)
purity <- round(0.6 + 0.2 * x[, 40] + rnorm(n, sd = 0.1), 2)
stage <- sample(3, n, replace = TRUE)
z <- cbind(purity, stage == 2, stage == 3, seq_len(n) == 11)  # The last is a batch of one.
y <- round(cohort[, 2:3] + z %*% matrix(c(4, 1, 0, 2, -3, 0, 0.5, 0), 4), 3)
write.table(cbind(y, z), "covariates.tsv", sep = "\t", row.names = FALSE, col.names = FALSE)

glmnet.control(fdev = 0, devmax = 1)
rows <- NULL
# With 48 predictors it is the covariates that make the columns outnumber the tumours.
for (width in c(20, 48)) for (response in 1:2) {
  columns <- cbind(z, x[, seq_len(width)])
  penalty <- c(rep(0, ncol(z)), 1 + 1e-6 * sqrt(seq(0, 1, length.out = width)))
  exactly <- list(thresh = 1e-22, maxit = 1e9)
  lambda <- glmnet(columns, y[, response], penalty.factor = penalty, control = exactly)$lambda
  cv <- cv.glmnet(
    columns, y[, response],
    lambda = lambda, foldid = fold, penalty.factor = penalty, control = exactly
  )
  best <- as.vector(coef(cv, s = "lambda.min"))
  rows <- rbind(rows, data.frame(
    width, response,
    quantity = rep(c("lambda", "error", "coefficient"), c(100, 100, length(best))),
    value = signif(c(lambda / mean(penalty), cv$cvm, best), 9)  # glmnet divides it by its mean.
  ))
}
write.table(rows, "glmnet_covariates.tsv", sep = "\t", row.names = FALSE, quote = FALSE)
