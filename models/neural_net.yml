# A neural network with one hidden layer.
kind: sklearn
estimator: sklearn.neural_network.MLPClassifier
params: {hidden_layer_sizes: [32], alpha: 0.3, learning_rate_init: 0.003, max_iter: 40}
max_rows: 100000
