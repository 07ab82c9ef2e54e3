"""A whole training run inside one `jax.jit`, on one core.

Everything that a search, a fold, a seed or a budget changes is a traced value, but for the batch
size. Activations have a column for each example and matrices a row for each unit, which XLA
multiplies faster than the usual layout.
"""

import math
import os
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from statistics import median
from time import process_time
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from peer import Peer, rate_factor

from lmbench.files import cache_folder
from lmbench.plugin import Budget, Stop
from lmbench.trainers.clock import clock_tick

os.environ["PJRT_NPROC"] = "1"  # the size of XLA's pool of threads, read at its first computation
jax.config.update("jax_cpu_enable_async_dispatch", False)
# Workers share what they compile. With a size limit, JAX also locks the folder.
jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "jax"))
jax.config.update("jax_compilation_cache_max_size", 500_000_000)
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)

jit = partial(jax.jit, compiler_options={"xla_cpu_prefer_vector_width": 512})

SCHEDULE_POINTS = 2048
STRIDES = 64
PLANNED_SHARE = 0.98  # of a time budget
PROBES, PROBE_SECONDS = 4, 0.02

Layers = list[tuple[Array, Array]]  # each one's matrix and biases
Values = dict[str, Array]


class Data(NamedTuple):
    x: Array
    targets: Array
    weights: Array | None


class Form(NamedTuple):
    """What a compiled function is specific to, beside the shapes of its arrays."""

    activation: str
    has_classes: bool
    batch_size: int
    cg_steps: int | None


def scores_of(layers: Layers, x: Array, form: Form) -> Array:
    """A column for each row of x."""
    activate = {"relu": jax.nn.relu, "tanh": jnp.tanh}[form.activation]
    *hidden, (matrix, biases) = layers
    units = x.T
    for weights, offsets in hidden:
        units = activate(weights @ units + offsets[:, None])
    return matrix @ units + biases[:, None]


def residuals_of(scores: Array, batch: Data, form: Form) -> Array:
    """Their squares add up to the squared hinge, or to the squared error."""
    targets = batch.targets.T
    plain = jax.nn.relu(1 - targets * scores) if form.has_classes else scores - targets
    return plain if batch.weights is None else plain * jnp.sqrt(batch.weights)


class Method(NamedTuple):
    first_state: Any
    step: Callable[[Any, Data, Array], Any]  # from a state, a batch and a rate to the next state
    layers: Callable[[Any], Layers]


class JaxPeer(Peer):
    trained: Layers

    def warm_up(self, budget: Budget) -> None:
        if self.settings["threads"] != 1 or self.settings["dtype"] != "float32":
            raise ValueError("the JAX peers run on one thread, in float32")
        self.form = Form(
            self.activation,
            bool(self.rows.n_classes),
            self.settings.get("batch_size", len(self.rows.y)),
            self.settings.get("cg_steps"),
        )
        first = [(layer[:-1].T.copy(), layer[-1]) for layer in self.first_layers()]
        self.trained = jax.block_until_ready(jax.device_put(first))

    def layers(self) -> list[np.ndarray]:
        return [np.vstack([matrix.T, biases]) for matrix, biases in jax.device_get(self.trained)]


class CompiledLoop(JaxPeer):
    """The loop can't be interrupted, so its steps are counted out beforehand."""

    @classmethod
    def method(cls, layers: Layers, values: Values, form: Form) -> Method:
        raise NotImplementedError

    def values(self) -> dict[str, float]:
        """The settings that `method` gets as traced values, and `lr`."""
        raise NotImplementedError

    def warm_up(self, budget: Budget) -> None:
        super().warm_up(budget)
        rows, weights = self.rows, self.row_weights()
        data = Data(
            _padded_inputs(rows.x),
            _padded(self.targets()),
            None if weights is None else _padded(weights),
        )
        values = {name: np.float32(value) for name, value in self.values().items()}
        schedule = _schedule(self.settings["decay"], self.settings["warmup"])
        fixed = self.trained, values, schedule, data, _strides(len(rows.y)), len(rows.y)
        self._fixed = jax.block_until_ready(jax.device_put(fixed))
        self._rng = np.random.default_rng(self.seed)
        self._run(1)
        self._steps = self.steps_in(budget.epochs, self.form.batch_size)
        if budget.is_timed:
            self._steps = min(self._steps, self._steps_within(budget.seconds))
        self._rng = np.random.default_rng([self.seed, 102])

    def train(self, budget: Budget) -> None:
        self.trained = self._run(self._steps)
        self.count_epochs(self._steps, self.form.batch_size)
        if budget.is_timed:
            self._paces.append(budget.spent / self._steps)
        # A run that is `out_of_time` is charged its whole budget. This one pays what it took.
        raise Stop("finished")

    def _run(self, steps: int) -> Layers:
        """NumPy shuffles once, as XLA would sort to do it, which takes milliseconds."""
        n_rows = len(self.rows.y)
        drawn = min(n_rows, steps * self.form.batch_size)
        order = np.zeros(_room(n_rows), np.int32)
        order[:drawn] = self._rng.choice(n_rows, drawn, replace=False)
        return jax.block_until_ready(_loop(type(self), self.form, *self._fixed, order, steps))

    def _steps_within(self, seconds: float) -> int:
        """By the pace of this process's latest such runs, or else of throw-away ones.

        A pace includes the call and the shuffling, so each budget has its own.
        """
        self._paces = _paces(type(self), self.form, tuple(self.network.shapes), self.loss, seconds)
        if not self._paces:
            steps = 1
            for _ in range(PROBES):
                started = process_time()
                self._run(steps)
                pace = max(process_time() - started, clock_tick()) / steps
                steps = math.ceil(min(seconds, PROBE_SECONDS) / pace)
            self._paces.append(pace)
        return max(1, math.floor(PLANNED_SHARE * seconds / median(self._paces)))


@partial(jit, static_argnums=(0, 1))
def _loop(
    peer: type[CompiledLoop],
    form: Form,
    layers: Layers,
    values: Values,
    schedule: Array,
    data: Data,
    strides: Array,
    n_rows: Array,
    order: Array,
    steps: Array,
) -> Layers:
    method, n_rows = peer.method(layers, values, form), n_rows.astype(jnp.uint32)

    def take(array: Array, rows: Array) -> Array:
        return array.at[rows].get(mode="promise_in_bounds")

    def step(number: Array, state: Any) -> Any:
        seen = number.astype(jnp.uint32) * form.batch_size
        epochs, places = jnp.divmod(seen + jnp.arange(form.batch_size, dtype=jnp.uint32), n_rows)
        # Each epoch walks the shuffled rows with its own stride, so it has other batches.
        rows = take(order, (places * take(strides, epochs % STRIDES) + epochs) % n_rows)
        rate = values["lr"] * schedule[((number + 0.5) / steps * SCHEDULE_POINTS).astype(int)]
        return method.step(state, jax.tree.map(partial(take, rows=rows), data), rate)

    return method.layers(jax.lax.fori_loop(0, steps, step, method.first_state))


@cache
def _paces(*loop: object) -> deque[float]:
    return deque(maxlen=5)


@cache
def _schedule(decay: str, warmup: float) -> Array:
    shares = (np.arange(SCHEDULE_POINTS) + 0.5) / SCHEDULE_POINTS
    return jax.device_put(np.float32([rate_factor(decay, warmup, share) for share in shares]))


@cache
def _strides(n_rows: int) -> Array:
    """Coprime to the rows, so that an epoch visits each once. The first is 1."""
    candidates = np.arange(1, max(2, min(n_rows, 2**31 // n_rows)), dtype=np.uint32)
    strides = np.random.default_rng(0).choice(candidates[np.gcd(candidates, n_rows) == 1], STRIDES)
    strides[0] = 1
    return jax.device_put(strides)


def _room(n_rows: int) -> int:
    """Rows to pad to: a power of two, shared by a search's folds and the refit that follows."""
    if fitting := [size for size in _rooms if n_rows <= size <= 4 * n_rows]:
        return fitting[0]
    _rooms.append(2 ** math.ceil(math.log2(1.3 * n_rows)))
    return _rooms[-1]


def _padded(array: np.ndarray) -> Array:
    padded = np.zeros((_room(len(array)), *array.shape[1:]), array.dtype)
    padded[: len(array)] = array
    return jax.device_put(padded)


def _padded_inputs(x: np.ndarray) -> Array:
    """A search's trials share their rows, so the latest copy is kept."""
    if not (_latest and _latest[0] is x):
        _latest.clear()
        _latest.extend([x, _padded(x)])
    return _latest[1]


_rooms: list[int] = []
_latest: list[Any] = []
