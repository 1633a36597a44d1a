# Writes cohort.tsv and glmnet.tsv; run in this folder. Frozen with R 4.2.2 and glmnet 4.1-6.
library(glmnet)
set.seed(1)
n <- 50
mutations <- matrix(rbinom(n * 35, 1, 0.12), n)
mutations[, 1] <- seq_len(n) == 7
copy_number <- round(t(apply(matrix(rnorm(n * 35, sd = 0.2), n), 1, cumsum)), 2)
x <- cbind(mutations, copy_number)
y <- round(x[, c(2, 5, 40)] %*% matrix(c(2, -1, 1, 0, 1.5, -0.5), 3) + rnorm(n * 2, 4, 0.6), 3)
fold <- sample(rep_len(1:4, n))
stopifnot(all(apply(x, 2, sd) > 0))
write.table(cbind(fold, y, x), "cohort.tsv", sep = "\t", row.names = FALSE, col.names = FALSE)

glmnet.control(fdev = 0, devmax = 1)
rows <- NULL
for (width in c(20, 70)) for (response in 1:2) {
  columns <- x[, seq_len(width)]
  tilt <- 1 + 1e-6 * sqrt(seq(0, 1, length.out = width))  # glmnet divides it by its mean.
  lambda <- glmnet(columns, y[, response], penalty.factor = tilt)$lambda
  cv <- cv.glmnet(
    columns, y[, response],
    lambda = lambda, foldid = fold, penalty.factor = tilt, thresh = 1e-20, maxit = 1e8
  )
  best <- as.vector(coef(cv, s = "lambda.min"))
  rows <- rbind(rows, data.frame(
    width, response,
    quantity = rep(c("lambda", "error", "coefficient"), c(100, 100, width + 1)),
    value = signif(c(lambda / mean(tilt), cv$cvm, best), 9)
  ))
}
write.table(rows, "glmnet.tsv", sep = "\t", row.names = FALSE, quote = FALSE)
