"""The `lmbench` command. A command imports what it needs when it runs, so help is instant."""

import signal
import sys

import click

from lmbench import __version__
from lmbench.cli.listing import list_command
from lmbench.cli.predict import predict_command
from lmbench.cli.report import report_command
from lmbench.cli.run import run_command
from lmbench.cli.sweep import sweep_command
from lmbench.environment import use_thread_variables
from lmbench.errors import DataUnavailable, InputError


class _Commands(click.Group):
    """Turns the errors that a user can mend into one message and an exit code."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (InputError, DataUnavailable, OSError, MemoryError) as error:
            from lmbench.terminal import plain_console

            cause = "there isn't enough memory." if isinstance(error, MemoryError) else error
            plain_console(stderr=True).print(f"Error: {cause}")
            sys.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt as stop:
            click.echo("Stopped.", err=True)
            sys.exit(128 + (stop.args[0] if stop.args else signal.SIGINT))


@click.group(
    cls=_Commands,
    commands=[run_command, sweep_command, report_command, predict_command, list_command],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="lmbench")
@click.pass_context
def main(context: click.Context) -> None:
    """Which loss and which optimizer train this network best, for the CPU time they cost?

    \b
    lmbench run --dataset iris --loss hinge --opt lm
    lmbench sweep --dataset iris,glass --loss hinge,ce --opt lm,sgd
    lmbench sweep --preset paper
    """
    if context.invoked_subcommand not in ("run", "sweep"):  # those have `--threads`
        use_thread_variables()
