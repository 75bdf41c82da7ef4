"""model.json: plain JSON with a format version."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from zentroid.errors import InputError
from zentroid.model.migration import migrated
from zentroid.model.model import Model

FORMAT_VERSION = 2
LARGEST_FILE = 256 * 2**20
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".sav", ".gz")
_LARGEST_NUMBER = 2**31 - 2


@dataclass
class _Header:
    format_version: int


def to_json(model: Model) -> str:
    content = {"format_version": FORMAT_VERSION, **msgspec.to_builtins(model)}
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def read_model(path: Path) -> Model:
    try:
        if path.stat().st_size > LARGEST_FILE or path.suffix.lower() in _TABLES:
            raise InputError(
                "{path} is no model. Give the model.json of an analysis, and the table after it.", path=path
            )
        text = path.read_text("utf-8-sig")
        version = msgspec.json.decode(text, type=_Header).format_version
        if version > FORMAT_VERSION:
            raise InputError(
                "{path} has format version {version}, which a newer zentroid wrote. Upgrade zentroid to open it.",
                path=path,
                version=version,
            )
        if version < 1:
            raise _damaged(path, "format_version")
        model = msgspec.json.decode(msgspec.json.encode(migrated(msgspec.json.decode(text), version)), type=Model)
    except OSError as error:
        raise InputError(
            "The model {path} cannot be read ({reason}). Check the path.", path=path, reason=error.strerror
        ) from error
    except UnicodeError as error:
        raise InputError("{path} is not UTF-8 text. If you edited it, save it as UTF-8.", path=path) from error
    except (msgspec.DecodeError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise _damaged(path, str(error)) from error
    if unsound := next((field for field, sound in _soundness(model) if not sound), None):
        raise _damaged(path, unsound)
    return model


def _damaged(path: Path, detail: str) -> InputError:
    return InputError(
        "{path} is damaged or is no zentroid model ({detail}). Restore it from a copy, or run the analysis again.",
        path=path,
        detail=detail,
    )


def _soundness(model: Model) -> Iterator[tuple[str, bool]]:
    """What the types alone do not ensure, by the field at fault. Each check may rely on those before it."""
    preparation, baseline = model.preparation, model.baseline
    variables, numbers = preparation.variables, [group.group for group in model.groups]
    yield "baseline", baseline is None or baseline.is_sound(len(variables))
    histograms = baseline.histograms if baseline else [None] * len(variables)
    yield "variables", 0 < len(variables) == len(set(preparation.names))
    yield "variables", all(v.is_sound(histogram) for v, histogram in zip(variables, histograms, strict=True))
    yield "projection", preparation.projection is None or preparation.projection.is_sound(len(preparation.owners))
    yield "group", 0 < len(numbers) == len(set(numbers)) and all(0 < number < _LARGEST_NUMBER for number in numbers)
    yield "highest_number", 0 <= model.highest_number < _LARGEST_NUMBER
    yield "separated", 0 < model.separated < _LARGEST_NUMBER
    yield "reach", all(group.reach >= 0 for group in model.groups)
    yield "unmerged", len(model.fitted_groups) == len(model.assigner.groups)
    yield "unmerged", all(0 < number < _LARGEST_NUMBER for number in model.unmerged or ())
    yield "assigner", set(model.assigner.groups) == set(numbers) and model.assigner.is_sound(preparation)
