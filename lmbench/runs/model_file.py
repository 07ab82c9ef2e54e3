"""The file of a saved model: a zip of one JSON header and arrays of numbers.

Users keep these files, so every format that was ever released must open. docs/models.md has the
layout, and tests/models/format1 holds files of it with their predictions. A change to what a
Schema or a Preprocessor saves, or to how it is used, makes a new format.
"""

import io
import json
import os
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.lib.format import read_array, write_array

from lmbench.data import Preprocessor, Schema, Values, limits
from lmbench.errors import InputError
from lmbench.files import replacing
from lmbench.model.interfaces import Array
from lmbench.model.network import Network
from lmbench.results.outputs import check_output
from lmbench.runs.model import Model
from lmbench.trainers.multiclass import Predictor

FORMAT = 1
HEADER = "lmbench-model.json"
# A zip begins with its first member's name at this place, so even a cut-off model is known.
_NAME_OFFSET = 30
# RuntimeError and OSError are zipfile's words for a damaged flag or offset.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError),
    *(ValueError, TypeError, LookupError, MemoryError),
)


class _Version(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]


class _Header(_Version):
    schema: dict[str, Any]
    preprocessor: dict[str, float]
    hidden: list[int]
    activation: str
    members: list[tuple[int, ...]]  # the classes of each network; none if it is the only one
    outputs: Literal["scores", "log-probabilities"]
    record: dict[str, Any]


def check_destination(path: Path) -> None:
    """Refuse, before any training, a path that a model can't be saved to."""
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            path.lstat()  # a name that is too long fails here
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file, as in {path / 'my.model'}.")
        if path.is_symlink() or not (path.is_file() and _is_model(path)):
            check_output(path)
        tempfile.TemporaryFile(dir=next(filter(Path.exists, path.parents))).close()
    except OSError as error:
        raise InputError(f"Can't save the model to {path}: {error.strerror}.") from error


def save_model(path: Path, model: Model) -> None:
    network, members = model.predictor.network, model.predictor.members
    about, fitted = model.preprocessor.to_saved()
    header = _Header(
        format=FORMAT,
        schema=model.schema.to_json(),
        preprocessor=about,
        hidden=list(network.hidden),
        activation=network.activation,
        members=[classes for classes, _ in members],
        outputs="log-probabilities" if model.has_probabilities else "scores",
        record=dict(model.record),
    )
    arrays = {f"preprocessor/{name}": array for name, array in fitted.items()}
    arrays |= {f"layers/{index}": layer for index, layer in enumerate(model.layers)}

    check_destination(path)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(HEADER, json.dumps(msgspec.structs.asdict(header)))
        for name, array in arrays.items():
            content = io.BytesIO()
            write_array(content, array, allow_pickle=False)
            archive.writestr(f"{name}.npy", content.getbuffer())


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a model that `lmbench run --save` wrote. No code in the file can run."""
    path = Path(path).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise InputError(f"There is no model file {str(path)!r}.")
    if not _is_model(path):
        raise InputError(f"{path} is not an lmbench model. `lmbench run --save` writes one.")
    try:
        with zipfile.ZipFile(path) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
            saved = json.loads(archive.read(HEADER))
            if (version := msgspec.convert(saved, _Version).format) <= FORMAT:
                return _build(msgspec.convert(saved, _Header), _arrays(archive))
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged ({error}). Copy or save it again.") from error
    raise InputError(
        f"{path} is a model of format {version}, and this lmbench reads up to format {FORMAT}. "
        "Upgrade lmbench."
    )


def _is_model(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_NAME_OFFSET + len(HEADER))
    return start.startswith(b"PK") and start[_NAME_OFFSET:] == HEADER.encode()


def _arrays(archive: zipfile.ZipFile) -> dict[str, Array]:
    # Read whole, so that each member's checksum is compared before its bytes are believed.
    return {
        name.removesuffix(".npy"): read_array(io.BytesIO(archive.read(name)), allow_pickle=False)
        for name in archive.namelist()
        if name.endswith(".npy")
    }


def _build(header: _Header, arrays: dict[str, Array]) -> Model:
    for name, array in arrays.items():
        if array.dtype.kind not in "iuf" or np.isnan(array).any():
            raise ValueError(f"{name} holds something other than numbers")
    schema = Schema.from_json(header.schema)
    fitted = {
        name.removeprefix("preprocessor/"): array
        for name, array in arrays.items()
        if name.startswith("preprocessor/")
    }
    preprocessor = Preprocessor.from_saved(header.preprocessor, fitted)
    n_inputs = preprocessor.transform(_blank_row(schema), "float64").shape[1]
    predictor = _predictor(header, arrays, n_inputs, len(schema.classes))
    has_probabilities = header.outputs == "log-probabilities"
    return Model(schema, preprocessor, predictor, has_probabilities, header.record)


def _blank_row(schema: Schema) -> Values:
    """Preparing it shows whether the schema and the preprocessor fit together."""
    kinds = [field.kind for field in schema.fields]
    numbers = np.zeros((1, kinds.count("numeric") + kinds.count("date")))
    categories = np.zeros((1, kinds.count("categorical")), np.int32)
    return Values(numbers, categories, ("",) if "text" in kinds else ())


def _predictor(
    header: _Header, arrays: dict[str, Array], n_inputs: int, n_classes: int
) -> Predictor:
    members, known = header.members, set(range(n_classes))
    is_ensemble = members != [()]
    if is_ensemble and not (members and all(0 < len(m) < 3 and {*m} <= known for m in members)):
        raise ValueError("its networks don't fit its classes")
    n_outputs = 2 if is_ensemble else max(1, n_classes)
    network = Network(n_inputs, header.hidden, n_outputs, header.activation)
    layers = [arrays[f"layers/{index}"] for index in range(len(network.shapes))]
    if [layer.shape for layer in layers] != [(len(members), *shape) for shape in network.shapes]:
        raise ValueError("its layers don't fit together")
    weights = np.empty((len(members), network.n_parameters), np.result_type("f4", *layers))
    for index, vector in enumerate(weights):
        for matrix, layer in zip(network.layers(vector), layers, strict=True):
            matrix[:] = layer[index]
    return Predictor(network, n_classes, list(zip(members, weights, strict=True)))
