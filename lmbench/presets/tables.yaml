# Nine pairs on 28 tables of OpenML-CC18, at their defaults and tuned equally, on a ladder of CPU
# budgets that scales itself to the table and the machine. docs/ranking.md says how the other
# optimizers' losses were chosen, and what a run found.
name: tables
datasets:
  [kr-vs-kp, mfeat-factors, breast-w, mfeat-karhunen, mfeat-morphological, mfeat-zernike, cmc,
   optdigits, credit-approval, sick, spambase, tic-tac-toe, electricity, pc3, jm1, kc2, kc1,
   pc1, bank-marketing, banknote-authentication, blood-transfusion-service-center,
   first-order-theorem-proving, ilpd, phoneme, qsar-biodeg, wall-robot-navigation, semeion, wdbc]
pairs:
  [hinge/lm, ce/lm, hinge/sgd, hinge/adamw, ce/muon, hinge/soap, hinge/schedule-free,
   hinge/kfac, hinge/lbfgs]
seeds: 5

groups:
  - label: defaults
    ladder: &ladder [2.5, 10, 40]
  - label: tuned
    ladder: *ladder
    trials: 8
  # Is a network worth it at all? These run to their own end.
  - label: reference
    trainers: [linear, boosting]
