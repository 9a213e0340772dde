"""Runs the benchmarks beside their peers, and rewrites docs/figures.md and the README's figures as each finishes.

With no NAMES, it runs all that have not been measured on the present source, so that a broken run resumes.
"""

import time
import traceback
from pathlib import Path

import click
import trio

from benchmarks import page, store
from benchmarks.runner import Runner
from benchmarks.suite import SUITE, Benchmark


def outdated(results: dict[str, store.Result], source: str) -> list[Benchmark]:
    return [benchmark for benchmark in SUITE if results.get(benchmark.name, {}).get("source") != source]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice([benchmark.name for benchmark in SUITE]), metavar="[NAMES]...")
@click.option("--again", is_flag=True, help="Also run those that have been measured on the present source.")
@click.option("--list", "only_list", is_flag=True, help="Print the names of those that would run.")
def main(data: Path, names: tuple[str, ...], again: bool, only_list: bool) -> None:
    named = [benchmark for benchmark in SUITE if benchmark.name in names]
    chosen = named or (list(SUITE) if again else outdated(store.stored(), store.source_digest()))
    if only_list:
        click.echo(" ".join(benchmark.name for benchmark in chosen))
        return
    owed, started = [benchmark.name for benchmark in chosen], time.monotonic()

    def finished(benchmark: Benchmark, succeeded: bool) -> None:
        click.echo(f"{(time.monotonic() - started) / 60:5.1f} min  {benchmark.name}{'' if succeeded else ' FAILED'}")
        if succeeded:
            owed.remove(benchmark.name)
        try:
            page.write()
        except Exception:  # it must not end the other benchmarks, and is raised again after them
            traceback.print_exc()

    page.write()
    click.echo(f"Running {len(chosen)} of {len(SUITE)} benchmarks.")
    trio.run(Runner(data, store.RESULTS, finished).run, chosen)
    page.write()
    if owed:
        raise click.ClickException(f"these did not finish, and keep their earlier results: {' '.join(owed)}")


if __name__ == "__main__":
    main()
