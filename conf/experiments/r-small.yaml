extends: r-base
training:
  name: R-Small
  train_set: train_small
