# Writes the CSV files in this directory, with leaps 3.1 and pls 2.8-1 on R 4.2.2: run `Rscript make.R` here.
library(leaps)
library(pls)
set.seed(4)

# Synthetic rows with three latent factors, unequal scales and weights.
n <- 80
p <- 14
x <- matrix(rnorm(n * 3), n) %*% matrix(rnorm(3 * p), 3) + 0.4 * matrix(rnorm(n * p), n)
y <- round(drop(x %*% (rnorm(p) * rbinom(p, 1, 0.6))) + 1.5 * rnorm(n), 3)
x <- round(x %*% diag(rep(c(1, 10), p / 2)), 3)
colnames(x) <- paste0("x", 1:p)
weight <- round(0.1 + rexp(n), 2)
write.csv(data.frame(x, y, weight), "rows.csv", row.names = FALSE)

subsets <- NULL
for (method in c("exhaustive", "forward")) for (weighted in 0:1) {
  w <- if (weighted) weight / mean(weight) else rep(1, n)
  result <- summary(regsubsets(x, y, weights = w, nvmax = p, method = method))
  for (size in 1:p) {
    support <- result$which[size, -1]
    fit <- lm(y ~ x[, support], weights = w)
    subsets <- rbind(subsets, data.frame(
      method, weighted, size, mask = sum(2^(which(support) - 1)), rss = result$rss[size], cp = result$cp[size],
      adjusted_r2 = summary(fit)$adj.r.squared, aic = AIC(fit) + sum(log(w)), bic = BIC(fit) + sum(log(w))
    ))
  }
}
write.csv(format(subsets, digits = 12, trim = TRUE, justify = "none"), "subsets.csv", row.names = FALSE, quote = FALSE)

rss <- function(fit) colSums(residuals(fit)[, 1, ]^2)
components <- data.frame(size = 1:p, pcr = rss(pcr(y ~ x, scale = TRUE)), pls = rss(plsr(y ~ x, scale = TRUE)))
write.csv(format(components, digits = 12, trim = TRUE), "components.csv", row.names = FALSE, quote = FALSE)
