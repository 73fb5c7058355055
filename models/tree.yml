# One decision tree, small enough to read.
kind: sklearn
estimator: sklearn.tree.DecisionTreeClassifier
params: {criterion: entropy, max_leaf_nodes: 32, min_samples_leaf: 30}
max_rows: 100000
