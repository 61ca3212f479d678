"""The view in a notebook's cell."""

import json
from typing import Any

import anywidget
import traitlets

from textattack_relitc.whatif import page
from textattack_relitc.whatif.answers import WhatIf


class WhatIfWidget(anywidget.AnyWidget):
    _esm = page.module()
    styles = traitlets.Unicode(page.shadow_styles()).tag(sync=True)

    def __init__(self, what_if: WhatIf) -> None:
        super().__init__()
        self._what_if = what_if
        self.on_msg(self._answer)

    def _answer(self, _widget: Any, message: dict[str, Any], _buffers: Any) -> None:
        answer = self._what_if.handle(message["action"], message["request"])
        self.send({"id": message["id"], "answer": json.dumps(answer)})  # a text may be no Unicode
