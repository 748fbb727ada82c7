"""The `polylab` command: argument parsing and dispatch."""

import argparse
import io
import os
import sys
from importlib import metadata
from pathlib import Path

from polylab._utils.paths import DEFAULT_DIRECTORY_NAME, get_originals_directory, list_lessons
from polylab.course import CourseError
lazy from polylab.course.commands import prepare_course, print_status, reset_lesson
lazy from polylab.course.export import export_lesson
lazy from polylab.course.extension import keep_pictures  # noqa: F401 (named in users' configuration)
lazy from polylab.course.present import present_lesson
lazy from polylab.course.report import write_report
lazy from polylab.course.server import JUPYTER_FLAGS, JUPYTER_VALUE_OPTIONS, run_jupyterlab

START_OPTIONS = {"-h", "--help", "--no-open", "--solutions"}


def main(argv: list[str] | None = None) -> int:
    """Run the command in `argv`, by default the process's own, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A redirected stream on Windows cannot encode every file name or symbol.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
    try:
        run_command(arguments)
    except CourseError as error:
        print(f"polylab: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        if arguments.command not in ("present", "export"):
            raise
        packages = " ".join(f'"{each}"' for each in list_slides_requirements())
        print(
            f"polylab: `polylab {arguments.command}` needs the slides extra ({error}). "
            f"To install it, run: {sys.executable} -m pip install {packages}",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def run_command(arguments: argparse.Namespace) -> None:
    match arguments.command:
        case "start":
            directory = prepare_course(arguments.directory, arguments.solutions)
            if not arguments.no_open:
                run_jupyterlab(directory, arguments.jupyter_options)
        case "status":
            print_status(arguments.directory)
        case "reset":
            reset_lesson(arguments.lesson, arguments.directory)
        case "present":
            lesson = resolve_lesson(arguments.lesson)
            present_lesson(lesson, open_browser=not arguments.no_browser, port=arguments.port)
        case "export":
            export_lesson(resolve_lesson(arguments.lesson), arguments.to, arguments.output)
        case "report":
            write_report(arguments.directories, arguments.output)


def list_slides_requirements() -> list[str]:
    """Return the extra's packages, which can be installed with or without a checkout."""
    pairs = [requirement.partition(";") for requirement in metadata.requires("polylab") or []]
    return [package for package, _, marker in pairs if "slides" in marker]


def parse_path(text: str) -> Path:
    # Windows shells do not expand ~, and JupyterLab rejects a path that contains "..".
    return Path(os.path.abspath(os.path.expanduser(text)))


def parse_port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 65535, got {text!r}")
    return int(text)


def resolve_lesson(text: str) -> Path:
    """Return the original notebook for a lesson number or "playground", or else a path."""
    lessons = list_lessons() | {"playground": get_originals_directory() / "playground.ipynb"}
    if text.zfill(2) in lessons:
        return lessons[text.zfill(2)]
    if not (path := parse_path(text)).is_file():
        raise CourseError(
            f"{text!r} is neither a lesson nor a notebook file. The lessons: {', '.join(lessons)}."
        )
    return path


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("polylab", description="A course on polynomial regression.")
    parser.add_argument("--version", action="version", version=metadata.version("polylab"))
    commands = parser.add_subparsers(dest="command", required=True)

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    start = add_command("start", "Copy the lessons, and open them where you stopped.")
    start.epilog = (
        "No file in DIR is ever overwritten. "
        "Other options, such as --port 9000 and --no-browser, are passed to JupyterLab."
    )
    start.add_argument("--no-open", action="store_true", help="only copy the lessons")
    start.add_argument("--solutions", action="store_true", help="solve every exercise")
    status = add_command("status", "Show your progress, and what to do next.")
    reset = add_command("reset", "Get a fresh lesson. Your file is kept and renamed.")
    reset.add_argument(
        "lesson",
        metavar="LESSON",
        help='a number, a file name, or "outdated" for every file that has a newer version',
    )
    for command in start, status, reset:
        command.add_argument(
            "directory",
            metavar="DIR",
            nargs="?",
            type=parse_path,
            help=f"your course directory (default: the current one, or {DEFAULT_DIRECTORY_NAME})",
        )

    present = add_command("present", "Present a lesson as live slides.")
    present.add_argument("--no-browser", action="store_true", help="only print the URL")
    present.add_argument("--port", type=parse_port, metavar="N", help="the port to listen on")
    export = add_command("export", "Write a lesson as one self-contained HTML file.")
    export.add_argument(
        "--to",
        required=True,
        choices=["handout", "slides", "instructor"],
        help="the text without answers, the deck, or the text with answers and teaching notes",
    )
    export.add_argument("--output", required=True, type=parse_path, metavar="FILE.html")
    for command in present, export:
        command.add_argument("lesson", metavar="LESSON", help="a number, or a notebook's path")

    report = add_command("report", "Summarise a class's progress in one CSV file.")
    report.epilog = "The report guides teaching. It is no proof against cheating."
    report.add_argument(
        "directories",
        metavar="DIR",
        nargs="+",
        type=parse_path,
        help="a learner's course directory, or a directory that contains many, such as /home",
    )
    report.add_argument("--output", required=True, type=parse_path, metavar="FILE.csv")
    return parser


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    """Parse `argv`, collecting the options that `start` passes to JupyterLab.

    `parse_known_args` would take the 9000 of `--port 9000` for DIR.

    >>> arguments = parse_arguments(["start", "--port", "9000", "--no-browser", "mine"])
    >>> arguments.directory.name, arguments.jupyter_options
    ('mine', ['--port=9000', '--no-browser'])
    """
    parser = build_parser()
    if argv[:1] != ["start"]:
        return parser.parse_args(argv)
    own_arguments, jupyter_options = [], []
    tokens = iter(argv)
    for token in tokens:
        name = token.lstrip("-").partition("=")[0]
        if token == "--":
            own_arguments += [token, *tokens]
        elif token in START_OPTIONS or not token.startswith("-"):
            own_arguments.append(token)
        elif name in JUPYTER_VALUE_OPTIONS or "." in name:  # a dot as in --ServerApp.base_url
            if "=" not in token:
                value = next(tokens, None)
                if value is None or value.startswith("--"):
                    parser.error(f"{token} needs a value")
                token = f"{token}={value}"
            jupyter_options.append(token)
        elif name in JUPYTER_FLAGS:
            jupyter_options.append(token)
        else:
            parser.error(f"neither polylab nor JupyterLab has the option {token}")
    arguments = parser.parse_args(own_arguments)
    arguments.jupyter_options = jupyter_options
    return arguments
