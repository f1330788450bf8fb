extends: grad-12
training:
  name: Grad-24
  unfreezing_stages: 24
