# Default LM against tuned rivals, on the suite's 15 tables of 2,000 rows or more.
name: large tables
plugins: [peers/optax_peers.py]
datasets:
  [kr-vs-kp, mfeat-factors, mfeat-karhunen, mfeat-morphological, mfeat-zernike, optdigits, sick,
   spambase, electricity, jm1, kc1, bank-marketing, first-order-theorem-proving, phoneme,
   wall-robot-navigation]
trainers: [optax-sgd, optax-adamw, optax-muon]
baseline: hinge/lm
seeds: 4
ladder: [0.08, 0.25, 0.8, 2.5, 7.5, 22]

groups:
  - label: defaults
    pairs: [hinge/lm]
  # This group takes the top level's trainers, so that --trainer can name others.
  - label: outside
    trials: 8
  - label: own
    pairs: [hinge/sgd, hinge/adamw, hinge/schedule-free]
    trials: 8
