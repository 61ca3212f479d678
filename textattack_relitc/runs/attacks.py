"""An attack as the job of the loop."""

import dataclasses
import itertools
from collections.abc import Generator, Iterable, Sequence
from typing import Any

from textattack_relitc.attack_recipes.explanation import explanation_attack
from textattack_relitc.attack_recipes.relitc import relitc, relitc_paper
from textattack_relitc.classifiers.metered import Metered
from textattack_relitc.configs.jobs import AuditConfig, ExplainConfig
from textattack_relitc.constraints.protected import EditableFields
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.backends.cores import ROWS_FOR_HELPERS, gains_from_helpers, helpers
from textattack_relitc.core.backends.devices import current_device
from textattack_relitc.core.models.shipped import runs_in_8_bits
from textattack_relitc.core.results.records import Record
from textattack_relitc.host.interleaving import may_draw_globally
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
        is_ours = isinstance(config, ExplainConfig) and config.recipe == "relitc"
        self._may_share_cores = is_ours and not (
            config.rows_in_flight or isinstance(model, Metered)
        )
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
        first = list(itertools.islice(rest := iter(texts), 2))
        texts = itertools.chain(first, rest)
        if len(first) > 1 and self._shares_cores():
            with helpers() as threads:
                yield from self.attack._records(texts, ROWS_FOR_HELPERS, threads)
        else:
            yield from self.attack._records(texts, self.rows_in_flight)

    def _shares_cores(self) -> bool:
        """Only where the records are sure to be those of one row at a time."""
        return (
            self._may_share_cores
            and runs_in_8_bits(current_device())
            and gains_from_helpers(self.classifier.predict)
            and self.classifier.voting.is_deterministic
            and not may_draw_globally(self.attack)
        )

    def to(self, _device: Any) -> None:
        self.attack.cuda_()  # moves every model to TextAttack's device, whichever that is
