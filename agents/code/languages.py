"""Which of a change's files are programs."""

import re

from agents.interfaces.repository import FileDiff

_SOURCE = re.compile(
    r"\.(?:py|pyx|go|[cm]?[jt]sx?|vue|svelte|java|kts?|scala|groovy|clj[sc]?|cs|fs|vb|rs|rb|php|swift|mm?"
    r"|[ch](?:pp|xx)?|cc|cu|zig|dart|exs?|erl|hs|ml|lua|p[lm]|r|jl|(?:ba|z)?sh|bats|ps1|sql|sol|feature)$",
    re.IGNORECASE,
)


def is_code(file: FileDiff) -> bool:
    script = any((text or "").startswith("#!") for text in (file.before, file.after))
    return not file.special and (script or bool(_SOURCE.search(file.path)))
