"""The module's error messages, reworded for a user who has menus and no Python."""

import re

# Each pattern ends the message, so it cannot match a quoted cell or column name.
ADVICE_REPLACEMENTS = frozendict(
    {
        r", and pass decimal=\S+ if it is that one": ", or set it under “reading options”",
        r", and pass dayfirst=\w+ if it is the other": ", or set it under “reading options”",
        r", or read it with pandas and pass two columns to Dataset": "",
        r"(, interactions=False)?(, or (use (fit with )?)?ridge above 0)?": "",
        r", or store the fit with save_fit": "",
        r", or give sigma": ", or choose a σ column",
    }
)


def remove_python_advice(error: Exception) -> str:
    """The message of `error`, without the arguments or functions that it recommends."""
    message = str(error)
    for pattern, replacement in ADVICE_REPLACEMENTS.items():
        message = re.sub(rf"{pattern}\.$", f"{replacement}.", message)
    return message
