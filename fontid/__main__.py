"""Entry point for `python -m fontid` and `torchrun -m fontid`."""

from fontid.cli.app import main_and_leave

if __name__ == "__main__":
    main_and_leave()
