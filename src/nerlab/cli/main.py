"""Running a command, with every fault as one line."""

import gc
import os
import signal
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager

from nerlab.cli import commands
from nerlab.cli.arguments import build_parser
from nerlab.cluster import on_cluster
from nerlab.errors import InputError

EXTRA_OF = dict.fromkeys(["dask", "distributed"], "cluster") | dict.fromkeys(
    ["huggingface_hub", "safetensors", "tokenizers", "torch", "transformers"], "transformer"
)


def install_advice(module: str, args: Namespace) -> str:
    """Say which extra brings a missing module."""
    for_notebook = args.command in (commands.run, commands.weave, commands.submit)
    extra = "notebook" if for_notebook else EXTRA_OF.get(module, "baselines")
    if args.command is commands.bundle:
        extra = "notebook,transformer"
    return f"{module} is missing; in the project's folder: pip install '.[{extra}]'"


def drop_unwritable_output() -> None:
    """Python would try again at exit, and print a second error."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def fault_message(error: Exception) -> str:
    """Say in one line what is wrong, and with which file."""
    if isinstance(error, OSError):
        return f"{error.filename2 or error.filename or 'error'}: {error.strerror or error}"
    return str(error)


def show_warning(message: Warning | str, *_: object, **__: object) -> None:
    """Print a warning as one line, without the line of code that gave it."""
    print(f"nerlab: {message}", file=sys.stderr)


@contextmanager
def interrupts_first() -> Iterator[None]:
    """Report Ctrl-C itself, and not an error that it causes in a worker that is just starting."""
    pressed = False

    def interrupt(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:  # as in the background
        yield
        return
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if pressed:
            raise KeyboardInterrupt from None


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    args = build_parser().parse_args(argv)
    gc.set_threshold(200_000)  # importing and reading make many objects, and hardly any cycles
    # `kill` is taken as Ctrl-C, so that workers stop and drafts are removed.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with interrupts_first(), on_cluster(args.scheduler), warnings.catch_warnings():
            warnings.showwarning = show_warning
            answer = args.command(args)
        if answer is not None:
            # A narrow encoding must not lose the whole answer.
            commands.write_out(f"{answer}\n".encode(sys.stdout.encoding, "replace"))
        return 0
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        drop_unwritable_output()
        return 141
    except ExceptionGroup as group:
        message = "\nnerlab: ".join(map(fault_message, group.exceptions))
    except (InputError, OSError) as error:
        drop_unwritable_output()
        message = fault_message(error)
    except BrokenExecutor:
        message = "a worker was killed, most likely for lack of memory; use fewer"
    except MemoryError:
        message = "out of memory"
    except ModuleNotFoundError as error:
        message = install_advice(str(error.name).partition(".")[0], args)
    except KeyboardInterrupt:
        print("nerlab: interrupted", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, before)
    print(f"nerlab: {message}", file=sys.stderr)
    return 1
