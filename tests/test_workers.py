"""Pages in other processes, and on a Dask cluster that listens on this machine alone."""

import multiprocessing
import os
import signal
import socket
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from drawing import HAND, PROSE, UNKNOWN, line

import fontid
from fontid.running import remote, run


class Poison(str):
    """A name that ends the process which unpickles it, as a file that crashes a decoder would."""

    def __reduce__(self):
        return os._exit, (1,)


@pytest.fixture
def sources(tmp_path):
    line().save(tmp_path / "a.png")
    line(font=HAND).save(tmp_path / "b.tif", save_all=True, append_images=[line(), line(size=30)])
    in_memory = fontid.NamedBytes("in memory", (tmp_path / "b.tif").read_bytes())
    return [tmp_path / "a.png", tmp_path / "b.tif", in_memory, tmp_path / "none.png", line()]


@pytest.fixture
def poisoned(tmp_path):
    line().save(path := tmp_path / "a.png")
    return [path, path, fontid.NamedBytes(Poison("poison"), path.read_bytes()), path, path]


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as own:
        yield own


def codes(pages):
    return [page.error_code for page in pages]


def test_processes_give_the_same_pages_in_the_same_order(identifier, sources):
    assert list(identifier.stream(sources, jobs=2)) == list(identifier.stream(sources))


def test_a_large_run_takes_processes(identifier, sources, monkeypatch):
    monkeypatch.setattr(run, "_MANY_PAGES", 4)
    monkeypatch.setattr(run, "read_page", None)
    assert codes(identifier.stream(sources[:2])) == [None] * 4


def test_a_crash_costs_one_page(identifier, poisoned):
    assert codes(identifier.stream(poisoned, jobs=1)) == [None, None, "crashed", None, None]


def test_a_run_outlives_the_caller_s_pool(identifier, poisoned):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert codes(identifier.stream(poisoned, executor=pool, jobs=1)) == [
            None,
            None,
            "crashed",
            None,
            None,
        ]


def test_an_executor_that_can_run_nothing_ends_the_run(identifier, sources):
    class Lacking(ThreadPoolExecutor):
        def submit(self, *_):
            return super().submit(__import__, "not_installed")

    with Lacking(1) as pool, pytest.raises(fontid.FontidError, match=r"cannot run fontid.*not_installed"):
        list(identifier.stream(sources, executor=pool))


def test_only_a_few_inputs_are_taken_ahead(identifier):
    taken = []
    endless = (taken.append(1) or line() for _ in range(1000))
    with ThreadPoolExecutor(1) as pool:
        pages = identifier.stream(endless, executor=pool, jobs=1)
        next(pages)
        pages.close()
    assert len(taken) <= 6


def test_a_file_that_workers_lack_says_so(identifier, sources, monkeypatch):
    monkeypatch.setattr(remote.Path, "exists", lambda path: path != sources[0] and os.path.lexists(path))
    with ThreadPoolExecutor(1) as pool:
        assert "not shared there" in identifier.identify(sources[0], executor=pool)[0].error


def test_a_cluster_uses_the_caller_s_fonts(cli, cluster, tmp_path, sources):
    fontid.add_fonts(UNKNOWN)
    line(PROSE[0], UNKNOWN).save(tmp_path / "own.png")
    here = cli("identify", tmp_path, "--format", "jsonl")
    there = cli("identify", tmp_path, "--format", "jsonl", "--scheduler", cluster.scheduler_address)
    assert there.code == 0 and there.pages == here.pages
    assert there.pages[-1]["fonts"][0]["matches"][0]["added"]


def test_a_cluster_outlives_a_crash_and_a_worker(identifier, cluster, poisoned):
    pages = identifier.stream(poisoned + poisoned[:1] * 20, scheduler=cluster.scheduler_address)
    first = next(pages)
    os.kill(cluster.workers[0].pid, signal.SIGKILL)
    assert codes([first, *pages]) == [None, None, "crashed"] + [None] * 22


def test_dask_s_own_executor_serves_too(identifier, cluster, sources):
    with cluster.get_client() as client:
        assert list(identifier.stream(sources, executor=client.get_executor())) == list(
            identifier.stream(sources)
        )


def test_a_scheduler_that_is_not_there_costs_no_results(cli, sources, tmp_path, monkeypatch):
    monkeypatch.setattr("fontid.running.cluster._SECONDS_TO_CONNECT", 0.2)
    (output := tmp_path / "out.csv").write_text("hours of work")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        outcome = cli("identify", sources[0], "--scheduler", address, "--output", output)
    outcome.assert_one_line_error("no Dask scheduler answers")
    assert output.read_text() == "hours of work"
