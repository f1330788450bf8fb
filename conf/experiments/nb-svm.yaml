# The Ukrainian paper's baseline: Wang and Manning's NB-SVM on TF-IDF of words, retrained on all training rows.
baseline:
  name: NB-SVM
  model: nbsvm
  character_ngrams: false
  c_grid: [0.1, 1, 10, 100]
  retrain: true
