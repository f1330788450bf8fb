"""The baselines' features, solver and saved model, in plain Python."""
