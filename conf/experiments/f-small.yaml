extends: f-base
training:
  name: F-Small
  train_set: train_small
