# The last twelve predictors on the backward path.
kind: logistic
select: {predictors: 12}
