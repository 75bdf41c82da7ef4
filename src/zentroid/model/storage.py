"""model.json: plain JSON with a format version."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec

from zentroid.errors import InputError
from zentroid.model.model import Model

FORMAT_VERSION = 1
LARGEST_FILE = 256 * 2**20
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".sav", ".gz")
_LARGEST_NUMBER = 2**31 - 2


@dataclass
class _Header:
    format_version: int


def to_json(model: Model) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, **asdict(model)}, indent=1, ensure_ascii=False) + "\n"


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
        model = msgspec.json.decode(text, type=Model)
    except OSError as error:
        raise InputError(
            "The model {path} cannot be read ({reason}). Check the path.", path=path, reason=error.strerror
        ) from error
    except UnicodeError as error:
        raise InputError("{path} is not UTF-8 text. If you edited it, save it as UTF-8.", path=path) from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise _damaged(path, str(error)) from error
    if unsound := [field for field, sound in _soundness(model, version).items() if not sound]:
        raise _damaged(path, unsound[0])
    return model


def _damaged(path: Path, detail: str) -> InputError:
    return InputError(
        "{path} is damaged or is no zentroid model ({detail}). Restore it from a copy, or run the analysis again.",
        path=path,
        detail=detail,
    )


def _soundness(model: Model, version: int) -> dict[str, bool]:
    """What the types alone do not ensure, by the field at fault."""
    features, projection, baseline = model.preparation.features, model.preparation.projection, model.baseline
    width = len(projection.axes) if projection else len(features)
    numbers = [group.group for group in model.groups]
    return {
        "format_version": version >= 1,
        "features": 0 < len(features) == len(set(model.preparation.names)),
        "scale": all(feature.scale > 0 for feature in features),
        "weight": all(feature.weight > 0 for feature in features),
        "log_offset": all(feature.log_offset is None or feature.log_offset > 0 for feature in features),
        "projection": projection is None
        or (width > 0 and all(len(row) == len(features) for row in (projection.origin, *projection.axes))),
        "group": 0 < len(numbers) == len(set(numbers)) and all(0 < number < _LARGEST_NUMBER for number in numbers),
        "highest_number": 0 <= model.highest_number < _LARGEST_NUMBER,
        "separated": 0 < model.separated < _LARGEST_NUMBER,
        "reach": all(group.reach >= 0 for group in model.groups),
        "points": all(group.points and all(len(point) == width for point in group.points) for group in model.groups),
        "baseline": baseline is None or baseline.is_sound(len(features)),
    }
