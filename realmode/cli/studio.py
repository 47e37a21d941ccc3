"""Edit, run and step through time in one window.

Words after -- are the program's own arguments.
"""

from __future__ import annotations

import argparse

from asm.sources import canonical
from realmode.cli import assembling
from realmode.cli import options as shared
from realmode.computer import program as programs
from realmode.computer.launch import Launch
from realmode.errors import LoadError
from realmode.studio.requirements import obstacle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="*", help="sources, programs or a folder")
    shared.add_machine_options(parser)


def execute(options: argparse.Namespace) -> int:
    if reason := obstacle():
        raise LoadError(f"realmode: error: {reason}")
    from realmode.studio import app

    options.include = [each.resolve() for each in options.include]
    files = [programs.find(name) for name in options.files]
    project = next((canonical(path) for path in files if path.is_dir()), None)
    build = assembling.build_options(options)._replace(project=project)
    others = [programs.program_in(path, build) for path in files if canonical(path) != project]

    def launch() -> Launch:
        settings = shared.settings(options, live=True)._replace(build=build)
        return shared.launch(options, None, settings)

    return app.run(others, launch)
