# The data sets that lmbench knows by name. A datasets.yaml in your working folder adds to these:
# see docs/formats.md for the keys.
iris:
  bundled: true
  openml: 61
  target: class
  rows: 150
  features: 4
  classes: 3
  hidden: [50, 35]
  scaling: standard
  credit: R. A. Fisher (1936)
  licence: CC BY 4.0

glass:
  bundled: true
  openml: 41
  target: Type
  rows: 214
  features: 9
  classes: 6
  hidden: [50, 35]
  scaling: standard
  credit: B. German, Home Office Forensic Science Service; donated by V. Spiehler
  licence: CC BY 4.0

vehicle:
  bundled: true
  openml: 54
  target: Class
  rows: 846
  features: 18
  classes: 4
  hidden: [50, 35]
  scaling: standard
  credit: J. P. Siebert, P. Mowforth and B. Shepherd, Turing Institute, Glasgow
  licence: CC BY 4.0

abalone:
  bundled: true
  openml: 183
  target: Class_number_of_rings
  rows: 4177
  features: 8
  classes: 28
  hidden: [50, 35]
  scaling: standard
  credit: W. Nash, T. Sellers, S. Talbot, A. Cawthorn and W. Ford (1994); donated by S. Waugh
  licence: CC BY 4.0

pendigits:
  bundled: true
  openml: 32
  target: class
  rows: 10992
  features: 16
  classes: 10
  hidden: [50, 35]
  scaling: standard
  credit: E. Alpaydin and F. Alimoglu
  licence: CC BY 4.0

mnist_784:
  aliases: [mnist]
  openml: 554
  target: class
  rows: 70000
  features: 784
  classes: 10
  hidden: [200, 70]
  scaling: pixels
  train_rows: 60000
  credit: Y. LeCun, C. Cortes and C. Burges
  licence: CC BY-SA 3.0

imdb:
  archive: https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz
  sha256: c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe
  target: label
  rows: 50000
  features: 50
  classes: 2
  hidden: [50, 35]
  scaling: text
  split_column: split
  credit: A. Maas, R. Daly, P. Pham, D. Huang, A. Ng and C. Potts (ACL 2011)
  licence: none stated; the authors ask for a citation

# The suite: 28 tables of OpenML-CC18 (Bischl and others, arXiv 1708.03731). Each table's makers and
# licence are on its OpenML page. No default of lmbench is chosen on them.
kr-vs-kp: {openml: 3, rows: 3196, features: 36, classes: 2, on_request: true}
mfeat-factors: {openml: 12, rows: 2000, features: 216, classes: 10, on_request: true}
breast-w: {openml: 15, rows: 699, features: 9, classes: 2, on_request: true}
mfeat-karhunen: {openml: 16, rows: 2000, features: 64, classes: 10, on_request: true}
mfeat-morphological: {openml: 18, rows: 2000, features: 6, classes: 10, on_request: true}
mfeat-zernike: {openml: 22, rows: 2000, features: 47, classes: 10, on_request: true}
cmc: {openml: 23, rows: 1473, features: 9, classes: 3, on_request: true}
optdigits: {openml: 28, rows: 5620, features: 64, classes: 10, on_request: true}
credit-approval: {openml: 29, rows: 690, features: 15, classes: 2, on_request: true}
sick: {openml: 38, rows: 3772, features: 29, classes: 2, on_request: true}
spambase: {openml: 44, rows: 4601, features: 57, classes: 2, on_request: true}
tic-tac-toe: {openml: 50, rows: 958, features: 9, classes: 2, on_request: true}
electricity: {openml: 151, rows: 45312, features: 8, classes: 2, on_request: true}
pc3: {openml: 1050, rows: 1563, features: 37, classes: 2, on_request: true}
jm1: {openml: 1053, rows: 10885, features: 21, classes: 2, on_request: true}
kc2: {openml: 1063, rows: 522, features: 21, classes: 2, on_request: true}
kc1: {openml: 1067, rows: 2109, features: 21, classes: 2, on_request: true}
pc1: {openml: 1068, rows: 1109, features: 21, classes: 2, on_request: true}
bank-marketing: {openml: 1461, rows: 45211, features: 16, classes: 2, on_request: true}
banknote-authentication: {openml: 1462, rows: 1372, features: 4, classes: 2, on_request: true}
blood-transfusion-service-center: {openml: 1464, rows: 748, features: 4, classes: 2, on_request: true}
first-order-theorem-proving: {openml: 1475, rows: 6118, features: 51, classes: 6, on_request: true}
ilpd: {openml: 1480, rows: 583, features: 10, classes: 2, on_request: true}
phoneme: {openml: 1489, rows: 5404, features: 5, classes: 2, on_request: true}
qsar-biodeg: {openml: 1494, rows: 1055, features: 41, classes: 2, on_request: true}
wall-robot-navigation: {openml: 1497, rows: 5456, features: 24, classes: 4, on_request: true}
semeion: {openml: 1501, rows: 1593, features: 256, classes: 10, on_request: true}
wdbc: {openml: 1510, rows: 569, features: 30, classes: 2, on_request: true}
