# Writes the CSV files in this directory, with glmnet 4.1-6 on R 4.2.2: run `Rscript make.R` here.
library(glmnet)
set.seed(2)

# Synthetic rows with unequal scales, a correlated pair, weights and five folds of equal size.
n <- 200
x <- round(matrix(rnorm(n * 6), n) %*% diag(c(1, 10, 0.1, 1, 5, 1)), 3)
x[, 4] <- round(x[, 1] + 0.5 * x[, 4], 3)
colnames(x) <- paste0("x", 1:6)
signal <- drop(x %*% c(1.5, -0.1, 6, 0, 0, 0))
rows <- data.frame(
  x, gaussian = round(signal + rnorm(n), 3), binomial = rbinom(n, 1, plogis(signal - 1)),
  weight = round(rexp(n), 2), fold = sample(rep(1:5, n / 5))
)
write.csv(rows, "rows.csv", row.names = FALSE)

# glmnet rescales penalty factors to sum to the number of features, which these already do.
factors <- c(1, 2, 0.5, 1.5, 0, 1)
lambdas <- 10^seq(-0.5, -3, length.out = 6)
fits <- curves <- NULL
for (family in c("gaussian", "binomial")) for (variant in c("plain", "weights", "factors", "both")) {
  arguments <- list(
    x, rows[[family]], family = family, lambda = lambdas, thresh = 1e-22, maxit = 1e7,
    weights = if (variant %in% c("weights", "both")) rows$weight else rep(1, n),
    penalty.factor = if (variant %in% c("factors", "both")) factors else rep(1, 6)
  )
  for (alpha in c(1, 0.5, 0)) {
    fit <- do.call(glmnet, c(arguments, alpha = alpha))
    fits <- rbind(fits, data.frame(family, variant, alpha, lambda = lambdas, intercept = fit$a0, t(as.matrix(fit$beta))))
  }
  for (measure in if (family == "gaussian") c("mse", "mae") else c("deviance", "auc", "class")) {
    cv <- do.call(cv.glmnet, c(arguments, list(foldid = rows$fold, type.measure = measure)))
    curves <- rbind(curves, data.frame(family, variant, measure, lambda = lambdas, mean = cv$cvm, sd = cv$cvsd))
  }
}
write.csv(format(fits, digits = 10, trim = TRUE, justify = "none"), "fits.csv", row.names = FALSE, quote = FALSE)
write.csv(format(curves, digits = 10, trim = TRUE, justify = "none"), "curves.csv", row.names = FALSE, quote = FALSE)
