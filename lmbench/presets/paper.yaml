# Every table and figure of Ozyildirim and Kiran (2021), and Table 1 of Gullapalli and Brungi.
# Copy this file and run `lmbench sweep COPY.yaml` to change it. The report finds its columns by
# the groups' labels.
name: paper
datasets: [iris, glass, vehicle, abalone, pendigits, mnist_784, imdb]
seeds: 10
settings: {epochs: 50}
per_dataset:
  mnist_784: {seeds: 3, settings: {split: official, search_once: true, search_epochs: 8}}
  imdb: {seeds: 3, settings: {split: official, search_once: true}}

report:
  paper: true
  # Claim 1: which pair reaches this accuracy first, within the "small budget" ladder.
  targets:
    {iris: 0.9, glass: 0.6, vehicle: 0.75, abalone: 0.25, pendigits: 0.98, mnist_784: 0.97, imdb: 0.88}

groups:
  # The paper's nine pairs. Its SGD has a constant rate, and momentum for cross-entropy alone.
  - label: paper
    pairs: [ce/sgd]
    settings: &paper_ce_sgd {l2: search, lr: 0.01, momentum: 0.99, nesterov: true, decay: none}
  - label: paper
    pairs: [opt1/sgd, hinge/sgd]
    settings: {l2: search, lr: 0.01, momentum: 0, decay: none}
  - label: paper
    pairs: [opt2/lm, opt3/lm, opt4/lm, hinge/cg, hinge/lbfgs, hinge/lm]
    settings: {l2: search}
    # On the three smallest sets LM is the paper's Eq. 5, whatever `auto` would choose.
    per_dataset: &eq_5
      iris: &full_batch {settings: {batch_size: full}}
      glass: *full_batch
      vehicle: *full_batch

  # Claim 3 needs all four squared losses under one optimizer.
  - label: paper
    pairs: [opt1/lm]
    settings: {l2: search}
    per_dataset: *eq_5
  - label: tuned
    pairs: [ce/sgd]
    trials: 8

  - label: small budget
    pairs: [hinge/lm]
    grid: &small_budget {epochs: [1, 2, 3, 5, 10]}
    per_dataset: *eq_5
  - label: small budget
    pairs: [ce/sgd]
    settings: {<<: *paper_ce_sgd, l2: auto}
    grid: *small_budget

  # Eq. 5 as written, as one network and as Algorithm 2's ensembles; and Eq. 14 as printed.
  - label: full batch
    datasets: &small [iris, glass, vehicle, abalone, pendigits]
    pairs: [hinge/lm]
    settings: {batch_size: full}
    grid: {multiclass: [joint, ova, ovo]}
  - label: as printed
    datasets: *small
    pairs: [hinge-eq14/lm]
    per_dataset: *eq_5

  # Gradient descent against BFGS. Seeds change nothing here but repeat the timing.
  - label: line search
    problems: [line-fit, bowl, rosenbrock]
    optimizers: [gd, bfgs]
    seeds: 5
    settings: {epochs: auto}
  - label: fixed rate
    problems: [line-fit, bowl, rosenbrock]
    optimizers: [gd]
    seeds: 5
    settings: {epochs: auto, lr: 0.1}
    per_dataset:
      rosenbrock: {settings: {lr: 0.001}}
