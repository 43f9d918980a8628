"""The `openbench` command."""

import errno
import sys
from io import TextIOWrapper
from typing import Any

import click

from openbench.cli import (
    cache,
    check,
    compare,
    data,
    describe,
    discover,
    embed,
    leaderboard,
    listing,
    new,
    plot,
    pretrain,
    run,
    score,
    send,
    show,
    submit,
    verify,
)
from openbench.errors import UsageError
from openbench.garbage import collect_rarely
from openbench.storage.files import is_full_disk

PATH_FAULTS = (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.ENAMETOOLONG)


class Mistake(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """A user's mistake is one message. Anything else, a plugin's fault too, keeps its traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise Mistake(str(error)) from error
        except OSError as error:
            if is_full_disk(error):
                raise Mistake("The disk is full. Free some space and rerun to resume.") from error
            if error.errno in PATH_FAULTS and error.filename:
                raise Mistake(f"Cannot use {error.filename}: {error.strerror}.") from error
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="openbench-discovery")
def main() -> None:
    """Benchmark how well methods discover image classes that nobody has labelled.

    Try: openbench run sync-al digits
    """
    collect_rarely()
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe's default may lack a table's characters
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


for module in (
    run,
    discover,
    leaderboard,
    compare,
    plot,
    submit,
    verify,
    send,
    listing,
    show,
    new,
    check,
    embed,
    pretrain,
    score,
    describe,
    data,
    cache,
):
    main.add_command(module.command)
