# Default LM against tuned rivals, on the suite's 13 tables of under 2,000 rows.
name: small tables
plugins: [peers/optax_peers.py]
datasets:
  [breast-w, cmc, credit-approval, tic-tac-toe, pc3, kc2, pc1, banknote-authentication,
   blood-transfusion-service-center, ilpd, qsar-biodeg, semeion, wdbc]
trainers: [optax-sgd, optax-adamw, optax-muon]
baseline: hinge/lm
seeds: 4
ladder: [0.1, 0.3, 0.9, 2.7, 8, 24]

groups:
  - label: defaults
    pairs: [hinge/lm]
  # This group takes the top level's trainers, so that --trainer can name others.
  - label: outside
    trials: 8
  - label: own
    pairs: [hinge/sgd, hinge/adamw, hinge/schedule-free]
    trials: 8
