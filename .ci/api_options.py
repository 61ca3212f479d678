"""For the API reference: a job's options come from its dataclass, which only an import shows."""

import inspect
from typing import Any

import griffe


class Options(griffe.Extension):
    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        if not any(each.callable_path.endswith((".job", ".takes")) for each in func.decorators):
            return
        imported = griffe.dynamic_import(func.path)
        assert func.docstring
        func.docstring.value = imported.__doc__
        func.parameters = griffe.Parameters(
            *(
                griffe.Parameter(
                    own.name,
                    kind=griffe.ParameterKind[own.kind.name.lower()],
                    default=None if own.default is own.empty else repr(own.default),
                )
                for own in inspect.signature(imported).parameters.values()
            )
        )
