"""Standard errors, intervals, tests and influence, for any number of predictors."""
