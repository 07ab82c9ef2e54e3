"""Many runs: from a plan, through worker processes, into a results folder."""
