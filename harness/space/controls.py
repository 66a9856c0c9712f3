"""The names of the page's controls, which replace the command line's options in messages."""

import re

CONTROLS = {
    "labels": "Order of the labels",
    "metrics": "Metrics beside CEM",
    "average": "Pool the topics",
    "missing": "Allow unanswered items",
    "round": "Round to the nearest class",
    "columns": "Gold columns",
    "run_columns": "Run columns",
    "encoding": "Encoding of uploads",
}
_CHECKBOXES = ("average", "missing", "round")

# An option with the verb before it and its value; one in quotation marks is the visitor's own text.
_OPTION = re.compile(
    r"(?P<verb>\b[Pp]ass |\b[Ll]eave out |\b(?:as in|such as) )?(?<![\w'-])--"
    rf"(?P<option>{'|'.join(CONTROLS).replace('_', '-')})\b"
    r"(?:[ =](?P<value>zero\b|pooled\b|cp1252|utf-16|label(?=\.)|\S+[,=]\S*[^\s.,;]|"
    r"(?<==)[^\s.,;]+))?"
)


def for_the_page(message: str) -> str:
    def control(found: re.Match[str]) -> str:
        option, verb, value = found["option"].replace("-", "_"), found["verb"] or "", found["value"]
        name, ticked = f"“{CONTROLS[option]}”", option in _CHECKBOXES
        if verb.lower() == "pass ":
            instead = f"tick {name}" if ticked else f"set {name}" + (f" to {value}" * bool(value))
        elif verb.lower() == "leave out ":
            instead = f"clear {name}"
        else:
            instead = f"{verb}{name}" + (f": {value}" if value and not ticked else "")
        return instead[0].upper() + instead[1:] if verb[:1].isupper() else instead

    return _OPTION.sub(control, message)


def for_the_api(message: str) -> str:
    def argument(found: re.Match[str]) -> str:
        value = f"={found['value']!r}" if found["value"] else ""
        return f"{found['verb'] or ''}{found['option'].replace('-', '_')}{value}"

    return _OPTION.sub(argument, message)
