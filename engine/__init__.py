"""Training, evaluation, pruning and prediction."""
