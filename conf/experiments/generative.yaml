# The thesis's GPT-3 experiment, with an open multilingual model in its place.
training:
  name: Generative
  model: Qwen/Qwen2.5-0.5B
  generative: true
  train_set: train_small
  epochs: 2
  max_tokens: 1024
