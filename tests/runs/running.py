"""A run in this process, by its entrant's name."""

from lmbench.data import load_dataset
from lmbench.runs.run import carry_out
from lmbench.runs.spec import make_spec


def outcome(dataset, entrant="hinge/lm", seed=0, search=None, **asked):
    dataset = load_dataset(dataset) if isinstance(dataset, str) else dataset
    pair, trainer = (entrant.split("/"), None) if "/" in entrant else ((None, None), entrant)
    spec = make_spec(dataset.name, *pair, seed, asked, trainer=trainer)
    return carry_out(spec, dataset, search=search)


def run(*arguments, **asked):
    return outcome(*arguments, **asked).record
