from concurrent.futures import ThreadPoolExecutor
from operator import neg

import pytest

from mudpath import parallel


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "2500000 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(parallel, "_CGROUP", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda process: range(8), raising=False)
    assert parallel.available_cores() == cores


def test_work_comes_back_in_order_and_is_taken_lazily():
    items = iter(range(1000))
    with ThreadPoolExecutor(3) as pool:
        results = parallel.results_in_order((pool.submit(neg, item) for item in items), ahead=5)
        assert [next(results) for _ in range(4)] == [0, -1, -2, -3]
    assert next(items) == 9
