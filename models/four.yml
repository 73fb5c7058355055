# The last four predictors on the backward path.
kind: logistic
select: {predictors: 4}
