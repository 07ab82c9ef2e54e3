# Published numbers, for reference only. Accuracies are in %, times in seconds on the authors' own
# machines.
#
# Tables 1 to 4 of B. M. Ozyildirim and M. Kiran, "Levenberg-Marquardt multi-classification using
# hinge loss function", Neural Networks, 2021, doi:10.1016/j.neunet.2021.07.010 (CC BY-NC 4.0).
datasets:
  iris:
    figure: 3
    size: small
    shape: {features: 4, network: 50-35-3, training rows: 105, test rows: 35, classes: 3}
    accuracy:
      {ce/sgd: 95.45, opt1/sgd: 45.45, opt2/lm: 51.11, opt3/lm: 35.55, opt4/lm: 62.22,
       hinge/sgd: 77.45, hinge/cg: 43.27, hinge/lbfgs: 62.73, hinge/lm: 75.55}
    seconds: {hinge/sgd: 0.00194, hinge/cg: 0.0087, hinge/lbfgs: 0.127, hinge/lm: 0.00573}
  glass:
    figure: 2
    size: small
    shape: {features: 9, network: 50-35-6, training rows: 150, test rows: 64, classes: 6}
    accuracy:
      {ce/sgd: 67.74, opt1/sgd: 9.68, opt2/lm: 30.77, opt3/lm: 8.88, opt4/lm: 46.15,
       hinge/sgd: 62.74, hinge/cg: 23.68, hinge/lbfgs: 35.77, hinge/lm: 66.15}
    seconds: {hinge/sgd: 0.00453, hinge/cg: 0.0675, hinge/lbfgs: 0.189, hinge/lm: 0.167}
  pendigits:
    figure: 4
    size: small
    shape: {features: 16, network: 50-35-2, training rows: 2924, test rows: 1253, classes: 2}
    accuracy:
      {ce/sgd: 89.62, opt1/sgd: 65.88, opt2/lm: 78.83, opt3/lm: 57.3, opt4/lm: 64.9,
       hinge/sgd: 93.62, hinge/cg: 74.46, hinge/lbfgs: 78.83, hinge/lm: 89.46}
    seconds: {hinge/sgd: 0.245, hinge/cg: 2.453, hinge/lbfgs: 16.78, hinge/lm: 1.976}
  vehicle:
    figure: 5
    size: medium
    shape: {features: 18, network: 50-35-4, training rows: 7695, test rows: 3297, classes: 4}
    accuracy:
      {ce/sgd: 27.27, opt1/sgd: 14.88, opt2/lm: 20.85, opt3/lm: 14.88, opt4/lm: 26.37,
       hinge/sgd: 25.2, hinge/cg: 12.66, hinge/lbfgs: 14.85, hinge/lm: 31.27}
    seconds: {hinge/sgd: 1.687, hinge/cg: 5.674, hinge/lbfgs: 25.46, hinge/lm: 12.34}
  abalone:
    figure: 1
    size: small
    shape: {features: 8, network: 50-35-28, training rows: 593, test rows: 253, classes: 28}
    accuracy:
      {ce/sgd: 31.83, opt1/sgd: 1.17, opt2/lm: 28.93, opt3/lm: 1.17, opt4/lm: 29.52,
       hinge/sgd: 31.83, hinge/cg: 5.97, hinge/lbfgs: 31.83, hinge/lm: 31.83}
    seconds: {hinge/sgd: 0.00786, hinge/cg: 0.0885, hinge/lbfgs: 0.276, hinge/lm: 0.0674}
  mnist_784:
    figure: 7
    size: large
    shape: {features: 784, network: 200-70-10, training rows: 60000, test rows: 10000, classes: 10}
    accuracy:
      {ce/sgd: 98.2, opt1/sgd: 82.9, opt2/lm: 79.6, opt3/lm: 67.5, opt4/lm: 71.36,
       hinge/sgd: 70.42, hinge/cg: 75.56, hinge/lbfgs: 82.34, hinge/lm: 97.34}
    seconds: {hinge/sgd: 196.645, hinge/cg: 588.363, hinge/lbfgs: 1087.463, hinge/lm: 323.234}
  imdb:
    figure: 6
    size: large
    shape: {features: 50, network: 50-35-2, training rows: 25000, test rows: 25000, classes: 2}
    accuracy:
      {ce/sgd: 87.9, opt1/sgd: 48.54, opt2/lm: 57.4, opt3/lm: 26.4, opt4/lm: 52.65,
       hinge/sgd: 45.28, hinge/cg: 47.34, hinge/lbfgs: 51.34, hinge/lm: 86.45}
    seconds: {hinge/sgd: 123.645, hinge/cg: 472.34, hinge/lbfgs: 956.34, hinge/lm: 285.45}

# Table 1 of V. K. Gullapalli and R. Brungi, "A Novel Methodology to Implement Optimization
# Algorithms in Machine Learning". Each of its two times is for a different problem.
problems:
  line-fit: {gd: 0.000503}
  bowl: {bfgs: 0.000073}
