"""Run the HENet paper's tables on Explor_all, and print them beside the paper's figures.

    python benchmarks/paper_tables.py explor_all [--tables block dropout backbones beta] [--seeds 3]
                                      [--fonts N] [-- OPTIONS FOR fontid train]

Finished runs are kept in the model cache and reused, and stopped ones are resumed.
"""

import argparse
import hashlib
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from fontid.model import store

BACKBONES = {
    "resnet18": (85.45, 86.31),
    "resnet34": (82.87, 83.31),
    "resnet50": (78.70, 79.26),
    "resnet101": (78.73, 79.17),
}
BETAS = {1: 85.45, 0.9: 84.61, 0.8: 85.44, 0.7: 85.63, 0.6: 85.91, 0.5: 86.31, 0.4: 86.18, 0.3: 85.07}
# Each row: its options and the paper's top-1.
TABLES = {
    "block": {"--beta 1": BETAS[1], "--beta 0.5": BETAS[0.5]},
    "dropout": {"--dropout 0.5": 72.33},
    "backbones": {
        f"--beta {beta}" + f" --backbone {name}" * (name != "resnet18"): top1
        for name, figures in BACKBONES.items()
        for beta, top1 in zip((1, 0.5), figures)
    },
    "beta": {f"--beta {beta}": top1 for beta, top1 in BETAS.items()},
}


def fontid(*arguments):
    command = [sys.executable, "-m", "fontid", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def accuracy(data, fonts, options):
    name = "paper-" + hashlib.sha256(repr((fonts, options)).encode()).hexdigest()[:10]
    if name not in store.names():
        resume = ["--resume"] * any(store.run_folder(name).glob("checkpoint.*"))
        fontid("train", data, "--name", name, *options, *resume)
    return json.loads(fontid("evaluate", data, "--model", name, "--format", "json"))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--fonts", type=int, help="use only the first N fonts by name")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, extra = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]

    with tempfile.TemporaryDirectory() as part:
        if args.fonts:
            for folder in sorted({path.parent for path in args.data.rglob("*.png")})[: args.fonts]:
                Path(part, folder.name).symlink_to(folder.resolve())
        print(
            "| Table | Options | Top-1 by seed | Mean top-1 | Mean top-5 | Paper's top-1 |\n"
            + "|---" * 6
            + "|"
        )
        for table in args.tables:
            for row, published in TABLES[table].items():
                options = ["--recipe", "paper", *row.split(), *extra]
                data = part if args.fonts else args.data
                runs = [accuracy(data, args.fonts, [*options, "--seed", seed]) for seed in range(args.seeds)]
                top1, top5 = ([run[name] for run in runs] for name in ("top1", "top5"))
                means = f"{statistics.mean(top1):.2f} | {statistics.mean(top5):.2f}"
                print(
                    f"| {table} | `{row}` | {', '.join(map(str, top1))} | {means} | {published} |", flush=True
                )


if __name__ == "__main__":
    main()
