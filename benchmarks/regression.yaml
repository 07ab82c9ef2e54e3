# Default LM against tuned rivals, on six regression tables. README.md says where they come from.
name: regression
plugins: [peers/optax_peers.py]
datasets:
  [regression/concrete.parquet, regression/energy.parquet, regression/kin8nm.parquet,
   regression/naval.parquet, regression/power-plant.parquet, regression/yacht.parquet]
trainers: [optax-sgd, optax-adamw, optax-muon]
baseline: mse/lm
seeds: 3
ladder: [0.6, 2, 6, 20, 60]

groups:
  - label: defaults
    pairs: [mse/lm]
  # This group takes the top level's trainers, so that --trainer can name others.
  - label: outside
    trials: 8
  - label: own
    pairs: [mse/adamw, mse/soap, mse/kfac]
    trials: 8
