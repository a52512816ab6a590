import random

from nerlab.models.transformer.windows import slide, window_batches


def test_every_piece_is_answered_once_with_its_context():
    rng = random.Random(0)
    for _ in range(500):
        start, size = rng.randrange(50), rng.randrange(3, 60)
        end, margin = start + rng.randrange(1, 400), rng.randrange(size // 2)
        windows = slide(start, end, size, margin)
        assert [p for w in windows for p in range(w.first, w.last)] == list(range(start, end))
        for window in windows:
            assert start <= window.start <= max(window.first - margin, start)
            assert end >= window.end >= min(window.last + margin, end)
            assert window.end - window.start <= size
        assert sorted(w for batch in window_batches(windows, 100) for w in batch) == windows
