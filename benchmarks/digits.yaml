# Default LM against every peer, tuned: MNIST to 98.0% and pendigits to 99.1%.
name: digits
plugins: [peers/optax_peers.py, peers/torch_peers.py, peers/nlls_peers.py, peers/torch_lm_peers.py]
datasets: [mnist_784, pendigits]
baseline: hinge/lm
report:
  targets: {mnist_784: 0.98, pendigits: 0.991}
seeds: 5
settings: {epochs: unlimited}
grid: {time_budget: [0.002, 0.004, 0.008, 0.016, 0.032, 0.064]}
per_dataset:
  mnist_784:
    seeds: 3
    settings: {split: official, search_once: true}
    grid: {time_budget: [0.5, 0.9, 1.6]}

groups:
  - label: defaults
    pairs: [hinge/lm]
    per_dataset:
      mnist_784: {grid: {time_budget: [0.16, 0.28, 0.5, 0.9, 1.6]}}
  - label: outside
    trainers: [optax-sgd, optax-adamw, torch-sgd, torch-adamw, sklearn-mlp]
    trials: 8
  - label: outside
    datasets: [pendigits]
    trainers: [optax-muon]
    trials: 8
  - label: own
    pairs: [hinge/sgd, hinge/adamw, hinge/schedule-free]
    trials: 8
  # The other LMs need longer, so their ladders are higher.
  - label: other LMs
    trainers: [nlls-gram]
    trials: 6
    grid: &higher {time_budget: [0.008, 0.016, 0.032, 0.064, 0.128]}
    per_dataset:
      mnist_784:
        settings: {batch_size: 256, damping: {log: [1, 4]}}
        grid: {time_budget: [3, 6]}
  - label: other LMs
    trainers: [torch-lm]
    trials: 6
    grid: *higher
    per_dataset:
      mnist_784:
        trials: 0
        seeds: 1
        settings: {batch_size: 16, damping: 6.4, decay: linear}
        grid: {time_budget: [3, 6]}
