extends: r-base
training:
  name: R-Search
  search_share: 0.4
  search: [{learning_rate: 3.0e-5}, {learning_rate: 4.5e-5}, {learning_rate: 7.5e-5}]
