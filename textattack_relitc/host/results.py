"""Attack results that carry a record, and that show any text without failing.

They keep TextAttack's class names, which its CSV logger prints.
"""

import html
from collections.abc import Callable

from textattack import attack_results
from textattack.shared import utils

from textattack_relitc.core.results.holes import estimate_note
from textattack_relitc.core.results.records import Record, text_fields
from textattack_relitc.core.text.display import diff_pieces, printable, spreadsheet_safe

_ESCAPES: dict[str | None, Callable[[str], str]] = {"html": html.escape, "ansi": printable}


class Recorded(attack_results.AttackResult):
    record: Record

    def _side(self, edited: bool, color_method: str | None) -> str:
        hidden, color = ("old", "green") if edited else ("new", "red")
        escape = _ESCAPES.get(color_method, str)
        lines = []
        for name, text in text_fields(self.record.text).items():
            shown = [
                escape(piece)
                if kind == "same"
                else utils.color_text(escape(piece), color, color_method)
                for kind, piece in diff_pieces(text, self.record.edits, name)
                if kind != hidden
            ]
            lines.append((f"{escape(name.capitalize())}: " if name else "") + "".join(shown))
        return "\n".join(lines)

    def diff_color(self, color_method: str | None = None) -> tuple[str, ...]:
        """Both texts for the loggers that make tables, where a cell must not be a formula."""
        sides = tuple(self._side(edited, color_method) for edited in (False, True))
        return sides if color_method in ("ansi", "html") else tuple(map(spreadsheet_safe, sides))

    def goal_function_result_str(self, color_method: str | None = None) -> str:
        if self.record.succeeded:
            labels = super().goal_function_result_str(color_method)
            return f"{labels}{estimate_note(self.record.metrics)}"
        status = utils.color_text(f"[{self.record.status.upper()}]", "red", color_method)
        start = (
            f"{self.original_result.get_colored_output(color_method)} --> "
            if self.record.label
            else ""
        )
        return f"{start}{status} {printable(self.record.reason or '')}"

    def str_lines(self, color_method: str | None = None) -> list[str]:
        sides = [
            self._side(edited, color_method)
            for edited in (False, True)[: 1 + self.record.succeeded]
        ]
        if color_method != "ansi":  # TextAttack prints the other forms to terminals too
            sides = list(map(printable, sides))
        return [self.goal_function_result_str(color_method), *sides]


class SuccessfulAttackResult(Recorded, attack_results.SuccessfulAttackResult):
    pass


class FailedAttackResult(Recorded, attack_results.FailedAttackResult):
    pass


class SkippedAttackResult(Recorded, attack_results.SkippedAttackResult):
    pass
