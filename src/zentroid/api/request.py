"""What a caller asked for: the options as given, with those that a previous model passes on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from zentroid.analysis.inheritance import inherited_options
from zentroid.analysis.options import Options, flag
from zentroid.analysis.rollup.stage import RollUp, roll_up_for
from zentroid.analysis.selection.stage import require_fitting_options
from zentroid.analysis.study import Study, study
from zentroid.api.progress import Progress
from zentroid.api.saved import Model, load
from zentroid.api.source import Source
from zentroid.findings import Finding
from zentroid.table import Spelling


@dataclass(frozen=True)
class Request:
    given: dict[str, Any]  # with the previous model loaded
    inherited: dict[str, Any]
    options: Options

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Request":
        given = {name: value for name, value in given.items() if value is not None}
        if "previous" not in given:
            request = cls(given, {}, Options.given(given))
        else:
            previous = given["previous"] = _as_model(given["previous"])
            inherited = inherited_options(given, previous.saved)
            request = cls(given, inherited, Options.given(inherited | given | {"previous": previous.path}))
        require_fitting_options(request.options)
        return request

    @property
    def previous(self) -> Model | None:
        return self.given.get("previous")

    @property
    def remembered(self) -> Spelling | None:
        return self.previous.saved.spelling if self.previous else None

    @property
    def roll_up(self) -> RollUp | None:
        return roll_up_for(self.options, self.previous.saved if self.previous else None)

    @property
    def findings(self) -> list[Finding]:
        spelt = [f"{flag(name)} {' '.join(value) if name == 'na' else value}" for name, value in self.inherited.items()]
        return [Finding("inherited", options=spelt)] if spelt else []

    def study(self, source: Source, progress: Progress, earlier: Study | None = None) -> Study:
        previous = self.previous.saved if self.previous else None
        return study(source.table, source.parts, source.memory, self.options, previous, progress.stage, earlier)


def _as_model(previous: Any) -> Model:
    """From a model, an analysis or a path."""
    model = getattr(previous, "model", previous)
    return model if isinstance(model, Model) else load(str(previous))
