"""The argument parser of the commands that run without typer."""

from argparse import ArgumentParser, HelpFormatter
from functools import partial


def light_parser(command: str, description: str, usage: str | None = None, epilog: str | None = None) -> ArgumentParser:
    # With no width given, argparse imports shutil, and three compression libraries with it, to ask the terminal.
    formatter = partial(HelpFormatter, width=100)
    name = f"reticle-cdp {command}"
    return ArgumentParser(name, usage, description, epilog, formatter_class=formatter, allow_abbrev=False)
