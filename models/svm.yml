# A support vector machine. Its Gaussian kernel is approximated: an exact one takes too long to score a book.
kind: sklearn
estimator: sklearn.svm.LinearSVC
params: {C: 0.3}
kernel_features: 300
max_rows: 30000
