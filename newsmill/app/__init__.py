"""Using trained models: the predictor, and the web app on top of it."""
