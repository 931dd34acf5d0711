"""Time fontid beside the baseline in one run, and print the table in docs/speed.md. Needs Linux or macOS.

    python benchmarks/speed.py POSTER FOLDER... [--release FONTID] [--explor FOLDER] [--repeats 3]

FONTID is an earlier release's command. The first FOLDER has a PNG scan. With --explor, training is timed too,
which takes 15 minutes or more.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
FONTID = [str(Path(sys.executable).with_name("fontid"))]
BASELINE = [sys.executable, str(HERE / "baseline.py")]
FAST_MINUTES = (1, 2, 4)
WARM_WORD = """
import sys, timeit, fontid, PIL.Image
word, identifier = PIL.Image.open(sys.argv[1]).convert("RGB"), fontid.Identifier()
assert identifier.identify(word)[0].fonts
print(sorted(timeit.repeat(lambda: identifier.identify(word), number=1, repeat=41))[20])
"""


def timed(command, repeats=1):
    """Return the median seconds of a whole process, its peak memory in MB, and the cores it kept busy."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"failed: {command}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        runs.append((seconds, megabytes, (usage.ru_utime + usage.ru_stime) / seconds))
    return [statistics.median(column) for column in zip(*runs)]


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def compare(work, path, repeats, release):
    """The commands take turns, so that a change in the machine's load meets them all."""
    ours = [*FONTID, "identify", path]
    commands = {"fontid": ours, "measured": [*ours, "--measure"], "release": [release, "identify", path]}
    if not release:
        del commands["release"]
    runs = [{name: timed(command) for name, command in commands.items()} for _ in range(repeats)]
    seconds = {name: statistics.median(run[name][0] for run in runs) for name in commands}
    seconds["baseline"] = timed([*BASELINE, path], 1 if path.is_dir() else 3)[0]
    for name in ("fontid", "measured"):
        beside = (
            f"{seconds[other] / seconds[name]:.2f}× ({seconds[other]:.2f} s)" if other in seconds else ""
            for other in ("release", "baseline")
        )
        memory = max(run[name][1] for run in runs)
        row(
            work + " with `--measure`" * (name == "measured"),
            f"{seconds[name]:.2f} s, {memory:.0f} MB",
            *beside,
        )


def resized(source, megapixels, path, mode="RGB"):
    """In another process: a child's peak memory starts from its parent's."""
    script = (
        "import sys, PIL.Image; image = PIL.Image.open(sys.argv[1]).convert(sys.argv[3]);"
        f"scale = ({megapixels}e6 / image.width / image.height) ** 0.5;"
        "image.resize([round(side * scale) for side in image.size]).save(sys.argv[2], quality=90)"
    )
    subprocess.run([sys.executable, "-c", script, source, path, mode], check=True)
    return path


def large_inputs(poster, scans, scratch, repeats):
    small = timed([*FONTID, "identify", resized(poster, 1, scratch / "small.jpg")], repeats)[0]
    scan = min(scans.glob("*.png"))
    inputs = {
        "12-megapixel photo": resized(poster, 12, scratch / "photo.jpg"),
        "600 dpi A4 page": resized(scan, 34.8, scratch / "page.png", "L"),
    }
    for work, path in inputs.items():
        seconds, memory, _ = timed([*FONTID, "identify", path], repeats)
        row(
            work,
            f"{seconds:.2f} s, {memory:.0f} MB",
            f"1-megapixel poster: {small:.2f} s",
            f"{seconds / small:.1f}× the time",
        )


def seconds_to_60(explor, home, name, minutes, *options):
    """Return when validation top-1 first reached 60%, or None, and the best top-1."""
    command = [*FONTID, "train", explor, "--name", name, "--minutes", str(minutes), *options]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"FONTID_HOME": str(home)})
    with (home / "runs" / name / "metrics.csv").open() as file:
        curve = [(float(point["seconds"]), float(point["top1"])) for point in csv.DictReader(file)]
    return next((seconds for seconds, top1 in curve if top1 >= 60), None), max(top1 for _, top1 in curve)


def training(explor, scratch):
    from throughput import measure

    # Both recipes find the images decoded.
    seconds_to_60(explor, scratch, "decode", 0.01)
    # The fast recipe fits its schedule to the time allowed, so look for the shortest run that gets there.
    for minutes in FAST_MINUTES:
        fast, best = seconds_to_60(explor, scratch, f"fast-{minutes}", minutes)
        if fast:
            break
    if fast:
        paper, best = seconds_to_60(explor, scratch, "paper", 10 * fast / 60, "--recipe", "paper")
        theirs = f"{paper:.0f} s" if paper else f"{best:.1f}% after {10 * fast:.0f} s"
        row(
            "Explor_all to 60%",
            f"{fast:.0f} s",
            f"paper recipe: {theirs}",
            f"{paper / fast:.1f}× sooner" if paper else "over 10× sooner",
        )
    else:
        row("Explor_all to 60%", f"not reached in {minutes} minutes: {best:.1f}%", "", "")
    (plain, ours), machine = measure(explor, 10, "auto")
    row(
        f"Training ResNet18 ({machine})",
        f"{ours:,.0f} images/s",
        f"{plain:,.0f} images/s",
        f"{ours / plain:.1f}× faster",
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("poster", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--release")
    parser.add_argument("--explor", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    row("Work", "fontid", "Beside the release", "Beside the baseline")
    row(*["---"] * 4)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        compare("One poster", args.poster, 5 * args.repeats, args.release)
        for pictures in args.folders:
            compare(pictures.name, pictures, args.repeats, args.release)
        large_inputs(args.poster, args.folders[0], scratch, args.repeats)
        word = subprocess.check_output([sys.executable, "-c", WARM_WORD, HERE.parent / "examples/word.png"])
        row("A cropped word, warm `Identifier`", f"{1000 * float(word):.0f} ms", "", "")
        for arguments in (["--help"], ["models", "list"]):
            row(
                f"`fontid {' '.join(arguments)}`",
                f"{timed([*FONTID, *arguments], args.repeats)[0]:.2f} s",
                "",
                "",
            )
        if args.explor:
            training(args.explor, scratch)


if __name__ == "__main__":
    main()
