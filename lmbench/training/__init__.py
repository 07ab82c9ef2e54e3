"""Training arrays under a budget. The command line and the estimator both come through here."""
