extends: r-base
training:
  name: Truncate
  truncation: tail
