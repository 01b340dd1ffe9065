"""The options that several commands share.

A command's parameter whose type is a dataclass stands for an option for each of its fields, or for
those that its annotation lists, as in `Annotated[ParserOptions, "lang encoder"]`. A field's help is
in its own annotation or, where the class is not the command line's, in the table here.
"""

import inspect
import sys
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from ..corpus.plain import Lines
from ..io.outputs import forcing
from ..io.terminal import guarding_stdout
from ..processing.reading import InputFormat

REJECTS_STATUS = 3
Preset = Literal["cpu", "paper"]


def option(help: str, *names: str, panel: str | None = None, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **more)


def format_option(formats: Iterable[str], usual: str, panel: str | None = None) -> Any:
    help = f"{', '.join(formats)}. Default: by suffix, else {usual}."
    return option(help, "--format", panel=panel, metavar="FORMAT")


_parser = partial(option, panel="Parser", show_default=False)
_input = partial(option, panel="Input")
setting = partial(option, panel="Overriding the preset")

Gold = Annotated[Path, typer.Argument(help="A treebank: a file, a folder or a .gz.")]
TextOrTrees = Annotated[
    str,
    typer.Argument(
        metavar="INPUT", help="Text, parsed output or a treebank: a file, a folder, or - for stdin."
    ),
]
Encoding = Annotated[str | None, option("The input's encoding, if it is not UTF-8 or UTF-16.")]
Dialect = Annotated[
    str | None,
    option(
        "penn, historical, sequoia, keyaki, icon, icepahc, greynir, spmrl, ctb or generic. "
        "Default: detect."
    ),
]
Json = Annotated[bool, option("Print one JSON object.", "--json")]
Seed = Annotated[int, option("Seeds every random choice.")]
Dev = Annotated[str | None, option("Chooses the epoch. Default: 5% of INPUT.", metavar="FILE")]
Restart = Annotated[bool, option("Discard the run that is in the folder.", "--restart")]
CheckpointSeconds = Annotated[float, option("Time between saves.", min=0)]
_Force = Annotated[bool, option("Replace an output that was edited, or is not ours.", "--force")]

_FIELDS: dict[str, Any] = {
    "pipeline": Annotated[
        str | None, _parser("A saved or installed spaCy pipeline.", metavar="DIR")
    ],
    "lang": Annotated[
        str | None, _parser("The text's language, such as de or pt-BR. Default: detect.")
    ],
    "encoder": Annotated[
        str | None,
        _parser("A Hugging Face name or folder. Default: RoBERTa-base for English, else XLM-R."),
    ],
    "method": Annotated[
        str | None, _parser("auto (the best that is ready), heads, cued, refined or small.")
    ],
    "labels": Annotated[
        bool | None, _parser("Label phrases and tag words, by a model that learnt from treebanks.")
    ],
    "keep_tags": Annotated[
        bool | None, _parser("Show an earlier component's tags in the trees, not the parser's.")
    ],
    "function_tags": Annotated[
        bool | None, _parser("Print each phrase's role, as in NP-SBJ. It turns labels on.")
    ],
    "direction": Annotated[
        str | None,
        _parser("For fit and cued: auto (told from the text), head-initial, head-final or mixed."),
    ],
    "k": Annotated[
        str | None, _parser("Heads to use: dynamic (the default), all, or a number.", "--k")
    ],
    "ranking": Annotated[Path | None, _parser("A file that `headsup rank` wrote.")],
    "min_confidence": Annotated[float | None, _parser("Drop nodes below this, from 0 to 1.")],
    "int8": Annotated[bool | None, _parser("Run the encoder in 8 bits, on the CPU.")],
    "gpu": Annotated[bool, _parser("Run the encoder on the GPU.", "--gpu")],
    "input_format": Annotated[
        InputFormat | None,
        _input(
            f"{', '.join(InputFormat)}. Default: by suffix.", metavar="FORMAT", case_sensitive=False
        ),
    ],
    "lines": Annotated[
        Lines, _input("What a line of text is: sentence, paragraph or wrapped.", metavar="KIND")
    ],
    "field": Annotated[
        str, _input("The JSONL field or table column with the text.", "--field", "--column")
    ],
    "encoding": Encoding,
    "max_sentences": Annotated[
        int | None, option("Sentences to rank heads on. Default: 2000.", min=1)
    ],
    "rerank": Annotated[bool | None, option("Replace a shipped ranking, also outside English.")],
    "effort": Annotated[
        str, option("quick, or thorough: where no scorer ships, grammars teach too.")
    ],
    "cache_mb": Annotated[int, option("Memory for hidden states.", min=1)],
    "seed": Seed,
}


def exit_if_rejected(count: int, advice: str = "") -> None:
    if count:
        print(f"Records rejected: {count:,}.{advice}", file=sys.stderr)
        raise typer.Exit(REJECTS_STATUS)


def add_commands(
    app: typer.Typer, *functions: Callable[..., None], panel: str | None = None
) -> None:
    for function in functions:
        app.command(rich_help_panel=panel)(_with_groups(function))


def _with_groups(function: Callable[..., None]) -> Callable[..., None]:
    parameters, groups = [], {}
    for parameter in inspect.signature(function).parameters.values():
        is_annotated = get_origin(parameter.annotation) is Annotated
        kind, listed = (
            get_args(parameter.annotation) if is_annotated else (parameter.annotation, "")
        )
        if isinstance(kind, type) and is_dataclass(kind):
            declared = {f.name: f.type for f in fields(kind) if get_origin(f.type) is Annotated}
            known = _FIELDS | declared
            names = listed.split() or [f.name for f in fields(kind) if f.name in known]
            groups[parameter.name] = kind, names
            parameters += [
                parameter.replace(name=name, default=getattr(kind, name), annotation=known[name])
                for name in names
            ]
        else:
            parameters.append(parameter)

    if any(parameter.name == "output" for parameter in parameters):
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter("force", keyword, default=False, annotation=_Force))

    @wraps(function)
    def command(**given: Any) -> None:
        made = {
            key: kind(**{n: given.pop(n) for n in names}) for key, (kind, names) in groups.items()
        }
        with forcing(given.pop("force", False)), guarding_stdout():
            function(**given, **made)

    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
