"""Print the accuracy and speed tables as Markdown."""

import argparse
import io
import re
import sys
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "measurements.md"
SECTIONS = (
    "machine",
    "accuracy",
    "reliability",
    "speed",
    "scaling",
    "reading",
    "explorers",
)


def replace_section(page: str, section: str) -> str:
    """The page with this section in place of the one that has the same heading."""
    heading = re.escape(section.partition("\n")[0])
    page, count = re.subn(rf"(?ms)^{heading}\n.*?(?=\n^## |\Z)", lambda _: section, page)
    return page if count else f"{page}\n{section}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default all")
    parser.add_argument("--save", action="store_true", help=f"also put them in docs/{PAGE.name}")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows has no ² or ⁶
    for name in arguments.sections or SECTIONS:
        section = (
            f"## {name.capitalize()}\n\n{import_module(f'benchmarks.{name}').build_report()}\n"
        )
        print(section, flush=True)
        if arguments.save:
            page = replace_section(PAGE.read_text(encoding="utf-8"), section)
            PAGE.write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
