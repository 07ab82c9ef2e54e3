"""One module for each library: `train(job, settings, epochs)` gives an Outcome."""
