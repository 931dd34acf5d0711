"""`fontid models`."""

import typer

from fontid.terminal import printable

app = typer.Typer(help="List, choose and remove models.", no_args_is_help=True)


@app.command("list")
def list_models() -> None:
    """Show the models that you have."""
    from fontid.output.listings import print_models

    print_models()


@app.command()
def use(name: str) -> None:
    """Identify with this model from now on."""
    from fontid.model import store

    store.use(name)
    print(f"Now using {printable(name)}")


@app.command()
def remove(name: str) -> None:
    """Delete a model and its training run."""
    from fontid.model import store

    store.remove(name)
    print(f"Removed {printable(name)}")
