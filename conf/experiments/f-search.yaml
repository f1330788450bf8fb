extends: f-base
training:
  name: F-Search
  search_share: 0.4
  search: [{learning_rate: 1.0e-5}, {learning_rate: 2.0e-5}, {learning_rate: 3.0e-5}]
