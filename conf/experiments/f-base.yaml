extends: r-base
training:
  name: F-Base
  model: fav-kky/FERNET-News
  learning_rate: 2.0e-5
