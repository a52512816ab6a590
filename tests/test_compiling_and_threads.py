import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from nerlab.threads import one_blas_thread, thread_pools

PROGRAM = """
import numpy as np
from nerlab.compiling import compiled_after

@compiled_after(5)
def add_one(array):
    array += 1

array = np.zeros(4)
add_one(array)
assert "numba" not in __import__("sys").modules
add_one(array)
print(array[0], "numba" in __import__("sys").modules)
"""


def test_a_busy_loop_is_compiled_even_with_a_damaged_or_full_cache(tmp_path):
    def run(start=""):
        return subprocess.check_output([sys.executable, "-c", f"{start}import loops"], cwd=tmp_path)

    (tmp_path / "loops.py").write_text(PROGRAM)
    assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)); ") == run()
    for file in (cached := list(tmp_path.rglob("*.nb[ic]"))):
        file.write_bytes(file.read_bytes()[:50])
    assert (len(cached), run()) == (2, b"2.0 True\n")


def blas_threads():
    return {pool["num_threads"] for pool in thread_pools().info() if pool["user_api"] == "blas"}


def test_threads_get_the_limit_and_leave_none_behind():
    def inside(seconds):
        with one_blas_thread():
            time.sleep(seconds)  # so that the first to come would be the first to leave
            return blas_threads()

    with thread_pools().limit(limits=2, user_api="blas") as limit:
        limit.restore_original_limits = lambda: None  # two threads stay, with no thread as owner
    with ThreadPoolExecutor() as pool:
        assert (list(pool.map(inside, [0.02, 0.05])), blas_threads()) == ([{1}, {1}], {2})


def test_threads_can_share_a_tagger(bundled, train):
    texts = [" ".join(sentence.words) for document in train for sentence in document]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(bundled, texts)) == list(map(bundled, texts))
