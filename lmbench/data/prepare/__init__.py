"""From a data set to the scaled training and test rows of one split."""
