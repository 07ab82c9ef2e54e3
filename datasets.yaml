# The data sets that lmbench knows by name. A datasets.yaml in your working folder adds to these:
# see docs/data.md for the keys.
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
