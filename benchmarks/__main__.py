"""Runs the benchmarks, and keeps each one's figures as it finishes, so that a run that was broken off resumes."""

import json
from importlib import import_module
from pathlib import Path

import click

from attentiond.cli.process import prepare_process

MODULES = (
    "cpu",
    "faces",
    "attention",
    "bodies",
    "hearing",
    "studies",
    "long-file",
    "observer",
    "speaker",
    "meetings",
    "partner-logs",
    "reaction",
    "deadline",
    "faults",
    "clients",
    "soak",
    "servos",
    "servo-faults",
    "dashboard",
    "recording",
    "mirror",
    "rigs",
)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
@click.option("--out", type=click.Path(path_type=Path), default="out/benchmarks", show_default=True)
def main(data: Path, names: tuple[str, ...], out: Path) -> None:
    prepare_process()
    from benchmarks import scenarios

    table = {
        **{name: import_module(f"benchmarks.{name.replace('-', '_')}").measure for name in MODULES},
        **scenarios.RUNS,
    }
    if unknown := set(names) - set(table):
        raise click.UsageError(f"no benchmark is named {unknown.pop()}: choose from {', '.join(table)}")
    out.mkdir(parents=True, exist_ok=True)
    for name in names or table:
        result = out / f"{name}.json"
        if names or not result.exists():
            result.write_text(json.dumps(table[name](data.resolve())))
        click.echo(f"{name} {json.dumps(json.loads(result.read_text(), parse_float=lambda x: round(float(x), 3)))}")


if __name__ == "__main__":
    main()
