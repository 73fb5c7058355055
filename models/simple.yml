# The fewest predictors on the backward path that keep a train concordance of 0.65.
kind: logistic
select: {min_concordance: 0.65}
