name: small
plugins: [plain_hinge.py]
seeds: 2
groups:
  - label: plain
    datasets: [iris]
    pairs: [hinge/lm, ce/sgd]
    grid: {epochs: [1, 2]}
  - label: tuned
    datasets: [iris]
    pairs: [ce/adam]
    settings: {epochs: 2, trials: 3}
  - label: own
    datasets: [iris]
    pairs: [plain-hinge/lm]
    settings: {epochs: 2}
    seeds: 1
  - problems: [bowl]
    optimizers: [cg]
