"""Declaring an option once. Keywords, flags, help and stored configs are views of that."""

import dataclasses
import inspect
import os
import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from textattack_relitc.core.errors import (
    check_choice,
    check_count,
    check_flag,
    check_range,
)

Self = TypeVar("Self", bound="Options")
Function = TypeVar("Function", bound=Callable[..., Any])

# A "method" option decides the results, so a resumed run must share it. An "input" option says
# where the model and the texts are. "transport" changes no result, and is not stored.
Scope = Literal["method", "input", "transport"]


class Kind(NamedTuple):
    """`clean` takes an option's name and value, and checks it. `flag` is for `add_argument`."""

    clean: Callable[[str, Any], Any]
    flag: Mapping[str, Any] | None  # None if a command line cannot spell it


def _checked(check: Callable[..., None], *bounds: Any, **flag: Any) -> Kind:
    def clean(name: str, value: Any) -> Any:
        check(name, value, *bounds)
        return value

    return Kind(clean, flag)


def count(least: int = 1) -> Kind:
    return _checked(check_count, least, type=int, metavar="N")


def between(low: float, high: float) -> Kind:
    return _checked(check_range, low, high, type=float, metavar="X")


def one_of(choices: Collection[str]) -> Kind:
    return _checked(check_choice, choices, metavar="{" + ",".join(choices) + "}")


def text(metavar: str) -> Kind:
    """A name or a path. In Python it may be an object, which the code that uses it checks."""

    def clean(_: str, value: Any) -> Any:
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    return Kind(clean, {"metavar": metavar})


def several(kind: Kind) -> Kind:
    """One value or many. The flag is repeated."""

    def clean(name: str, value: Any) -> tuple[Any, ...]:
        is_one = isinstance(value, str | Mapping) or not isinstance(value, Iterable)
        return tuple(kind.clean(name, each) for each in ([value] if is_one else value))

    return Kind(clean, None if kind.flag is None else {**kind.flag, "action": "append"})


def listed(written: str) -> list[str]:
    return [name.strip() for name in written.split(",")]


SWITCH = _checked(check_flag, action="store_true")
SHARE = between(0, 1)
OBJECT = Kind(lambda _, value: value, None)


class Declaration(NamedTuple):
    about: str
    kind: Kind
    scope: Scope = "method"
    flags: tuple[str, ...] = ()  # if they are not the option's name
    off: str | None = None  # the flag that turns a switch off, if it is not --no-NAME


def option(default: Any, about: str, kind: Kind, scope: Scope = "method", **flags: Any) -> Any:
    """A field of an `Options` class."""
    return dataclasses.field(default=default, metadata=declared(about, kind, scope, **flags))


def declared(about: str, kind: Kind, scope: Scope = "method", **flags: Any) -> dict[str, Any]:
    return {"declaration": Declaration(about, kind, scope, **flags)}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """A set of options, which is checked once, as it is made."""

    title: ClassVar[str] = ""  # under which `--help` lists the options that a class declares

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, declaration.kind.clean(name, value))

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        return {field.name: field.metadata["declaration"] for field in dataclasses.fields(cls)}

    @classmethod
    def of(cls: type[Self], given: Mapping[str, Any]) -> Self:
        """From a user's keywords, among which None stands for the default."""
        for name in given:
            check_choice("option", name, cls.declarations())
        own = {name: _plain(value) for name, value in given.items() if value is not None}
        return cls(**cls.implied(own))

    @classmethod
    def implied(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The options that are given, with those that one of them stands for."""
        return given

    def pick(self, *names: str) -> dict[str, Any]:
        """Those of these options that have a value, as keywords for a part."""
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def part(self, kind: type[Self]) -> Self:
        """The options of one of its base classes."""
        return kind(**self.pick(*kind.declarations()))


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    return value.tolist() if type(value).__module__ == "numpy" else value


def help_of(field: dataclasses.Field[Any]) -> str:
    about, default = field.metadata["declaration"].about, field.default
    if default is None or isinstance(default, bool) or default == ():
        return about
    return f"{about} Default: {', '.join(default) if isinstance(default, tuple) else default}."


def with_options(docstring: str | None, kind: type[Options]) -> str:
    """The docstring with a line for each option, in place of the line for `**options`."""
    fields = sorted(dataclasses.fields(kind), key=lambda field: bool(field.kw_only))
    lines = (
        textwrap.fill(f"{field.name}: {help_of(field)}", 96, subsequent_indent="    ")
        for field in fields
    )
    arguments = textwrap.indent("\n".join(lines), "    ")
    return inspect.cleandoc(docstring or "").replace("    **options: Options.", arguments)


def takes(kind: type[Options]) -> Callable[[Function], Function]:
    """Show the options of `kind` in the signature and the help of a function of `**options`."""

    def show(function: Any) -> Any:
        own = inspect.signature(function)
        leading = list(own.parameters.values())[:-1]
        keywords = inspect.signature(kind).parameters.values()
        function.__signature__ = own.replace(parameters=[*leading, *keywords])
        function.__doc__ = with_options(function.__doc__, kind)
        return function

    return show
