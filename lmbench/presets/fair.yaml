# Hinge and cross-entropy with five optimizers, at their defaults and tuned, on a ladder of CPU
# budgets. Each rung is tuned by itself, and each trial gets the rung's budget.
name: fair
datasets: [iris, glass, vehicle, abalone, pendigits, mnist_784, imdb]
losses: [hinge, ce]
optimizers: [lm, sgd, adam, cg, lbfgs]
seeds: 5
settings: {epochs: unlimited}
grid: {time_budget: [0.005, 0.01, 0.02, 0.04, 0.08]}
per_dataset:
  mnist_784:
    seeds: 3
    settings: {split: official, search_once: true}
    grid: {time_budget: [0.125, 0.25, 0.5, 1, 2]}
  imdb:
    seeds: 3
    settings: {split: official, search_once: true}

groups:
  - label: defaults
  - label: tuned
    trials: 12
    per_dataset:
      mnist_784: {trials: 8}
