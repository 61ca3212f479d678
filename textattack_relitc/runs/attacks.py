"""An attack as the job of the loop."""

import dataclasses
from collections.abc import Generator, Iterable, Sequence
from typing import Any

from textattack_relitc.attack_recipes.explanation import explanation_attack
from textattack_relitc.attack_recipes.relitc import relitc, relitc_paper
from textattack_relitc.classifiers.metered import Metered
from textattack_relitc.configs.jobs import AuditConfig, ExplainConfig
from textattack_relitc.constraints.protected import EditableFields
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.results.records import Record
from textattack_relitc.runs.loop import Texts

_ROWS_ON_A_GPU = 32
_SHARED_BATCH_SIZE = 256
_REQUESTS_A_ROW = {"explain": 25, "audit": 250}  # for a sentence


class Attacking:
    @exclusive()
    def __init__(
        self, config: ExplainConfig | AuditConfig, model: Any, columns: Sequence[str], device: Any
    ) -> None:
        if config.fields is not None and columns:
            EditableFields(config.fields).check(columns)
        is_wide = device.type != "cpu" and isinstance(config, ExplainConfig)
        at_once = model.meter.concurrency if isinstance(model, Metered) else 1
        self.rows_in_flight = config.rows_in_flight or (_ROWS_ON_A_GPU if is_wide else at_once)
        self.requests_a_row = _REQUESTS_A_ROW[config.job]
        if self.rows_in_flight > 1 and config.batch_size is None:
            config = dataclasses.replace(config, batch_size=_SHARED_BATCH_SIZE)
        if isinstance(config, AuditConfig):
            self.attack = explanation_attack(model, config.attack, config)
        elif config.recipe == "relitc":
            self.attack = relitc(model, config)
        else:
            self.attack = relitc_paper(model, config)
        self.classifier, self.provenance = (
            self.attack.goal_function.classifier,
            self.attack.provenance,
        )
        if config.device is not None:
            self.to(device)

    def records(self, texts: Iterable[Texts]) -> Generator[Record, None, None]:
        return self.attack._records(texts, self.rows_in_flight)

    def to(self, _device: Any) -> None:
        self.attack.cuda_()  # moves every model to TextAttack's device, whichever that is
