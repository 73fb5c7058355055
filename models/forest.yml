# A random forest. The limit on leaves bounds its stored size and its time to score.
kind: sklearn
estimator: sklearn.ensemble.RandomForestClassifier
params: {n_estimators: 100, criterion: entropy, min_samples_leaf: 3, max_leaf_nodes: 256}
max_rows: 30000
