"""The codes of languages: those that we serve, their twins, and what a user means by one."""

import re

from ..errors import ConfigError

ENGLISH, UNKNOWN = "en", "xx"
# The languages of the multilingual small model, which is too slow to load for this list alone.
SERVED = frozenset(
    "af am ar az be cs cy da de el en es fi fr ga gd gl gu he hi hr hy id is it ja ka kk ko ky lt "  # noqa: SIM905
    "lv ml mr nb nl nn pl pt ro ru sk sl sq sr sv tl tr uk vi zh".split()
)
# A paragraph is too little to tell these apart.
_TWINS = [
    *({"da", "nb", "nn"}, {"hr", "sr"}, {"cs", "sk"}, {"af", "nl"}),
    *({"gl", "pt"}, {"gl", "es"}, {"bg", "mk"}),
]
# Where spaCy's code is not the standard's, and common names and old codes that the standard lacks.
_ALIASES = {
    **{"no": "nb", "fil": "tl", "ku": "kmr", "mul": UNKNOWN, "iw": "he", "in": "id"},
    **{"greek": "el", "farsi": "fa", "slovene": "sl", "malay": "ms", "mandarin": "zh"},
    **{"nepali": "ne", "swahili": "sw", "bokmål": "nb", "nynorsk": "nn"},
}
# A code with a script, a region or a locale's encoding: zh-Hans-CN, es-419, en_US.UTF-8.
_TAG = re.compile(r"([a-z]{2,3})(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3}))*(?:\.[\w-]+)?")


def are_twins(first: str, second: str) -> bool:
    """A language is its own twin."""
    return first == second or any({first, second} <= group for group in _TWINS)


def stored_code(value: object) -> str | None:
    """Return the code that a stored record has, if it is one. Earlier releases stored none."""
    return value if isinstance(value, str) and re.fullmatch(r"[a-z]\w{1,30}", value) else None


def language_code(given: str) -> str:
    """Return the code that spaCy has, or would have, for a language's tag or English name."""
    name = given.strip().lower()
    name = tag[1] if (tag := _TAG.fullmatch(name)) else name
    if (name := _ALIASES.get(name, name)) in (*SERVED, UNKNOWN):
        return name
    import iso639  # It reads its tables as it is imported.

    problem = (
        f"{given!r} is not a language that we know. Give a code such as en, de or pt-BR, or xx "
        "for the multilingual tokenizer."
    )
    try:
        language = iso639.Language.match(name, strict_case=False)
    except iso639.LanguageNotFoundError:
        raise ConfigError(problem) from None
    if not language.part1 and language.macrolanguage:  # Mandarin, cmn, is one kind of zh.
        language = iso639.Language.from_part3(language.macrolanguage)
    code = language.part1 or language.part3
    return _ALIASES.get(code, code)
