"""Write the whole assignment as a static web site, in which students edit, grade and play.

minimaze lab -o site                           from assignment.toml or test_cases, if they are here
minimaze lab --course berkeley -o site         or else with our own tests for a course
minimaze lab -o site --serve                   and preview it on this computer
"""

import argparse
from contextlib import nullcontext, suppress
from pathlib import Path

from minimaze.cli.kit import add_assignment_flags, describe, read_assignment
from minimaze.common.options import whole
from minimaze.errors import MinimazeError
from minimaze.lab.site import LAB, open_server, site_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_assignment_flags(parser)
    flag = parser.add_argument
    # fmt: off
    flag("--title", help="the page's heading (the assignment's title)")
    flag("-o", "--output", type=Path, default=Path("lab"), metavar="FOLDER",
         help="where to write the site (%(default)s)")
    flag("--serve", type=whole(0, 65535), nargs="?", const=8000, metavar="PORT",
         help="then show it on this computer only, until Ctrl-C (8000)")
    # fmt: on


def run(options: argparse.Namespace) -> int:
    folder: Path = options.output
    if options.serve is not None and folder.suffix.lower() == ".zip":
        raise MinimazeError("--serve shows a folder. Name one with -o.")
    LAB.check(folder)
    contents = read_assignment(options)
    with nullcontext() if options.serve is None else open_server(folder, options.serve) as server:
        files = site_files(contents, options.title or contents.assignment.title)
        LAB.write(files, folder)
        print(*describe(contents), sep="\n")
        print(f"Wrote {folder}: the lab for the {contents.course.name} course.")
        if server:
            print(f"Open http://127.0.0.1:{server.server_port}/ (Ctrl-C stops it).", flush=True)
            with suppress(KeyboardInterrupt):
                server.serve_forever()
    return 0
