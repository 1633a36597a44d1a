"""A function of an options object becomes a public function with those options as keywords."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import MISSING
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from mudpath.options.declaration import Option, Options, options_of

Keywords = ParamSpec("Keywords")
Given = TypeVar("Given", bound=Options)
Returned = TypeVar("Returned")

_RETURNS = "Returns\n-------\n"
_PROGRESS = "progress : callable, optional\n    Called with a task's name, its units done, and all."
_Parameter = inspect.Parameter


def public(
    options: Callable[Keywords, Given],
) -> Callable[[Callable[[Given], Returned]], Callable[Keywords, Returned]]:
    """Editors take the signature from the class; `help` gets it too, and its parameters' help."""

    def decorate(function: Callable[[Given], Returned]) -> Callable[Keywords, Returned]:
        @wraps(function)
        def call(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Returned:
            return function(options(*arguments, **keywords))

        _document(call, options)
        return call

    return decorate


def _document(function: Any, options: Any) -> None:
    declared = options_of(options)
    positional = [name for name in options.__match_args__ if name in declared]
    ordered = [declared[name] for name in dict.fromkeys([*positional, *declared])]
    progress = _Parameter("progress", _Parameter.KEYWORD_ONLY, default=None)
    function.__signature__ = inspect.signature(function).replace(
        parameters=[*map(_parameter, ordered), progress]
    )
    lines = ["Parameters", "----------", *map(_described, ordered), _PROGRESS, "", _RETURNS]
    function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace(_RETURNS, "\n".join(lines))


def _parameter(option: Option) -> _Parameter:
    return _Parameter(
        option.name,
        _Parameter.POSITIONAL_OR_KEYWORD if option.positional else _Parameter.KEYWORD_ONLY,
        default=_Parameter.empty if option.default is MISSING else option.default,
        annotation=_Parameter.empty if option.is_input else option.annotation,
    )


def _described(option: Option) -> str:
    kind = "path, or data in memory" if option.is_input else option.kind.__name__
    kind = f"{{{', '.join(map(repr, option.choices))}}}" if option.choices else kind
    default = {MISSING: "", None: ", optional"}.get(option.default, f", default {option.default!r}")
    text = textwrap.fill(option.about.help, 88, initial_indent=" " * 4, subsequent_indent=" " * 4)
    return f"{option.name} : {kind}{default}\n{text}"
