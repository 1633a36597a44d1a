# Writes cohort.tsv, a made-up cohort, and expected.tsv, R's answers for it. Run it in this folder.
library(survival)
set.seed(1)
n <- 160
age <- round(rnorm(n, 60, 10))
stage <- sample(c("Stage I", "Stage II", "Stage III", "Stage IV"), n, TRUE, c(4, 3, 2, 1.5))
step <- as.integer(factor(stage))
site <- sample(c("east", "north", "west"), n, TRUE)
arm <- ifelse(runif(n) < plogis((age - 60) / 15), "treated", "control")
up <- round(0.5 * (arm == "treated") + 0.02 * age + rnorm(n), 3)
down <- round(-0.3 * step + 0.6 * (site == "west") + rexp(n), 3)
COMMON <- rbinom(n, 1, plogis(-0.8 + (arm == "treated")))
PLAIN <- rbinom(n, 1, plogis((age - 65) / 20))
RARE <- as.integer(seq_len(n) %in% sample(n, 6))
death <- rexp(n, 0.04 * exp(0.5 * up - 0.7 * COMMON + 0.3 * step))
seen <- runif(n, 1, 30)
time <- ceiling(pmin(death, seen)) # In whole months, so that most events tie.
event <- as.integer(death <= seen)
cohort <- data.frame(
  sample = sprintf("T%03d", 1:n), age, stage, site, arm, time, event, up, down, COMMON, PLAIN, RARE
)
write.table(cohort, "cohort.tsv", sep = "\t", quote = FALSE, row.names = FALSE)

rows <- list()
keep <- function(case, feature, effect, bounds, p) {
  rows[[length(rows) + 1]] <<- data.frame(
    case, feature, effect = unname(effect), lower = bounds[[1]], upper = bounds[[2]], p
  )
}
for (feature in c("up", "down", "COMMON", "PLAIN", "RARE")) {
  y <- cohort[[feature]]
  is_activity <- feature %in% c("up", "down")
  x <- if (is_activity) as.vector(scale(y)) else y
  hazards <- list(
    survival = coxph(Surv(time, event) ~ x),
    "adjusted survival" = coxph(Surv(time, event) ~ x + age + stage + arm),
    "stratified survival" = coxph(Surv(time, event) ~ x + age + strata(site))
  )
  for (case in names(hazards)) {
    fit <- hazards[[case]]
    p <- if (is_activity) coef(summary(fit))["x", 5] else drop1(fit, ~x, test = "Chisq")["x", 4]
    keep(case, feature, exp(coef(fit)["x"]), exp(confint(fit)["x", ]), p)
  }
  formulas <- list(
    "two groups" = y ~ arm,
    "adjusted groups" = y ~ arm + age + site,
    "stratified groups" = y ~ arm + site,
    number = y ~ age + arm,
    ordered = y ~ step + age,
    "several groups" = y ~ site + age,
    "west against the rest" = y ~ I(site == "west") + age
  )
  for (case in names(formulas)) {
    if (is_activity) {
      fit <- lm(formulas[[case]])
      keep(case, feature, coef(fit)[2], confint(fit)[2, ], drop1(fit, test = "F")[2, 6])
    } else {
      fit <- glm(formulas[[case]], binomial, control = list(epsilon = 1e-12, maxit = 100))
      # confint() is the profile likelihood's interval, and confint.default() Wald's.
      bounds <- if (feature == "RARE") confint(fit, 2) else confint.default(fit)[2, ]
      p <- drop1(fit, test = "LRT")[2, 5]
      if (feature == "RARE" && case == "two groups") p <- fisher.test(y, arm)$p.value
      keep(case, feature, exp(coef(fit)[2]), exp(bounds), p)
    }
  }
}
expected <- do.call(rbind, rows)
expected[3:6] <- signif(expected[3:6], 8)
write.table(expected, "expected.tsv", sep = "\t", quote = FALSE, row.names = FALSE)

curve <- summary(survfit(Surv(time, event) ~ 1))
curve <- with(curve, data.frame(time, surv, lower))
write.table(signif(curve, 8), "curve.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
