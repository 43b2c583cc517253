"""An author's commands: `sync [PAGE...]`, `preview PAGE --out DIR` and `guard SITE PUBLISHED`."""

import argparse
from pathlib import Path

from course_utils.publishing.editions import preview
from course_utils.publishing.pages import get_page, pages
from course_utils.publishing.published import require_same_edition
from course_utils.publishing.sync import sync

parser = argparse.ArgumentParser(prog="python -m course_utils.publishing")
commands = parser.add_subparsers(dest="command", required=True)
syncing = commands.add_parser("sync", help="write the stubs and the paired notebooks")
syncing.add_argument("pages", nargs="*", metavar="PAGE", help="such as 01_ann; all by default")
previewing = commands.add_parser("preview", help="build a site of one page")
previewing.add_argument("page", metavar="PAGE")
previewing.add_argument("--out", type=Path, default=Path("_build/preview"))
guarding = commands.add_parser("guard", help="fail if a site would replace the other edition")
guarding.add_argument("site", type=Path, metavar="SITE")
guarding.add_argument("published", type=Path, metavar="PUBLISHED")
options = parser.parse_args()

try:
    if options.command == "sync":
        for page in [get_page(name) for name in options.pages] or pages():
            sync(page)
    elif options.command == "guard":
        require_same_edition(options.site, options.published)
    else:
        print(preview(get_page(options.page), options.out))
except (ValueError, OSError) as error:
    parser.exit(1, f"{error}\n")
