"""Viterbi and the marginals against trying every sequence."""

from itertools import pairwise, product

import numpy as np
import pytest

from nerlab.corpus.schemes import entities_to_tags
from nerlab.decoding import forward_backward, packing
from nerlab.decoding.packing import pack
from nerlab.decoding.transitions import legal_transitions
from nerlab.decoding.viterbi import viterbi


def problem(seed):
    rng = np.random.default_rng(seed)
    tags, bounds = rng.integers(1, 5), np.cumsum([0, *rng.integers(1, 6, 3)])
    return 3 * rng.normal(size=(bounds[-1], tags)), 3 * rng.normal(size=(tags, tags)), bounds


def every_path(scores, transitions):
    return {
        path: scores[range(len(path)), path].sum() + sum(transitions[p] for p in pairwise(path))
        for path in product(range(len(transitions)), repeat=len(scores))
    }


@pytest.mark.parametrize("block", [1, packing.BLOCK_SCORES])
def test_against_brute_force(block, monkeypatch):
    monkeypatch.setattr(packing, "BLOCK_SCORES", block)
    for seed in range(40):
        scores, transitions, bounds = problem(seed)
        packed = pack(bounds, len(transitions))
        path = viterbi(scores, transitions, packed)
        spans, expected = [], []
        for first, last in pairwise(bounds):
            totals = every_path(scores[first:last], transitions)
            best = max(totals, key=totals.get)
            assert tuple(path[first:last]) == best
            for start, end in product(range(last - first + 1), repeat=2):
                if start < end:
                    agreeing = [t for p, t in totals.items() if p[start:end] == best[start:end]]
                    spans.append((first + start, first + end))
                    expected.append(np.exp(agreeing).sum() / np.exp([*totals.values()]).sum())
        found = forward_backward.span_probabilities(
            scores, transitions, packed, path, *np.array(spans).T
        )
        assert found == pytest.approx(expected)


def test_tag_and_transition_probabilities_against_brute_force():
    for seed in range(20):
        scores, transitions, bounds = problem(seed)
        tags, transition_odds = np.zeros_like(scores), np.zeros_like(transitions)
        for first, last in pairwise(bounds):
            totals = every_path(scores[first:last], transitions)
            weights = np.exp([*totals.values()])
            for path, share in zip(totals, weights / weights.sum(), strict=True):
                tags[range(first, last), path] += share
                for pair in pairwise(path):
                    transition_odds[pair] += share
        found = forward_backward.tag_probabilities(scores, transitions, bounds)
        assert (found[0], found[1]) == (pytest.approx(tags), pytest.approx(transition_odds))


def test_huge_scores_give_probabilities():
    scores, transitions, bounds = problem(1)
    scores, transitions = 1000 * scores, 1000 * transitions
    packed = pack(bounds, len(transitions))
    path, start = viterbi(scores, transitions, packed), np.arange(len(scores))
    found = forward_backward.span_probabilities(scores, transitions, packed, path, start, start + 1)
    assert ((found >= 0) & (found <= 1)).all()


def test_legal_transitions_are_the_pairs_that_real_tags_have():
    spans = [[], [(0, 1)], [(0, 2)], [(0, 3)], [(0, 4)]]
    for scheme in ("BIO", "BIOES"):
        pieces = [
            entities_to_tags([(*s, t) for s in own], own[0][1] if own else 1, scheme)
            for own in spans
            for t in "XY"
        ]
        real = {pair for a, b in product(pieces, repeat=2) for pair in pairwise(a + b)}
        tags = sorted({tag for pair in real for tag in pair})
        allowed = np.argwhere(legal_transitions(tags, scheme) == 0)
        assert {(tags[a], tags[b]) for a, b in allowed} == real
