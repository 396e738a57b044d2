# Makes loans.csv and its paths, with glmnet 4.1-6 on R 4.2.2: run `Rscript make_loans.R` in this directory.
library(glmnet)
set.seed(2)

# Simulated loans, with a two-class target, a numeric target, sample weights and folds.
n <- 150
income <- round(rnorm(n, 50, 15))
loans <- data.frame(
  income = income,
  debt = round(0.3 * income + rnorm(n, 0, 6), 1),
  age = round(runif(n, 20, 70)),
  noise = round(rnorm(n), 2),
  region = sample(c("east", "north", "west"), n, replace = TRUE)
)
risk <- with(loans, -0.07 * income + 0.15 * debt - 0.02 * age + 0.8 * (region == "west") + 1)
loans$default <- ifelse(runif(n) < plogis(risk), "yes", "no")
loans$rate <- round(8 + 2 * risk + rnorm(n), 2)
loans$weight <- round(runif(n, 0.2, 4), 1)
loans$fold <- sample(rep(1:4, length.out = n))
write.csv(loans, "loans.csv", row.names = FALSE)

x <- model.matrix(~ income + debt + age + noise + region, loans)[, -1]
y <- factor(loans$default)
factors <- c(1, 1, 0, 3, 1, 1)
save_path <- function(name, ...) {
  fit <- glmnet(x, nlambda = 12, ...)
  write.csv(cbind(lambda = fit$lambda, t(as.matrix(coef(fit)))), paste0("loans_", name, ".csv"))
}

save_path("lasso", y, family = "binomial")
save_path("ridge", y, family = "binomial", alpha = 0, thresh = 1e-20)
save_path("elastic_net", y, family = "binomial", alpha = 0.3, thresh = 1e-20)
save_path("weighted", y, family = "binomial", weights = loans$weight, penalty.factor = factors, thresh = 1e-20)
save_path("rate_lasso", loans$rate, weights = loans$weight, thresh = 1e-20)
save_path("rate_ridge", loans$rate, alpha = 0, weights = loans$weight, penalty.factor = factors, thresh = 1e-20)

cv <- cv.glmnet(x, y, family = "binomial", weights = loans$weight, foldid = loans$fold, thresh = 1e-20,
                lambda = 10^seq(-1, -3, length.out = 9))
write.csv(data.frame(lambda = cv$lambda, deviance = cv$cvm), "loans_cv.csv", row.names = FALSE)
