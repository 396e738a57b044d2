# Made the CSV files beside it, with glmnet 4.1-6 on R 4.2.2: run `Rscript make.R` in this folder.
library(glmnet)
set.seed(1)

# Made-up flats, with unequal units, a correlated pair, a text column and a column of noise.
n <- 60
area <- round(rnorm(n, 90, 25))
flats <- data.frame(
  area = area,
  rooms = round(area / 25 + rnorm(n, 0, 0.6)),
  age = round(runif(n, 0, 80)),
  noise = round(rnorm(n), 2),
  zone = sample(c("centre", "north", "south"), n, replace = TRUE)
)
flats$price <- with(flats, round(2 * area + 9 * rooms - 0.7 * age - 30 * (zone == "south") + rnorm(n, 100, 15)))
flats$train <- seq_len(n) %% 3 != 0
write.csv(flats, "flats.csv", row.names = FALSE)

x <- model.matrix(price ~ . - train, flats)[, -1]
y <- flats$price
save_path <- function(fit, file) write.csv(cbind(lambda = fit$lambda, t(as.matrix(coef(fit)))), file)

save_path(glmnet(x, y), "lasso.csv")
save_path(glmnet(x, y, alpha = 0, nlambda = 20), "ridge.csv")
save_path(glmnet(x, y, alpha = 0.3, nlambda = 20, thresh = 1e-20), "elastic_net.csv")

# On the training rows alone, and laid out as coef() gives it: a column for each fit.
fit <- glmnet(x[flats$train, ], y[flats$train], nlambda = 20, thresh = 1e-20)
write.csv(rbind(lambda = fit$lambda, as.matrix(coef(fit))), "lasso_on_training_rows.csv")
