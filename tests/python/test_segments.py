"""Intersecting and splitting 2D segments."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hitscan import Contact, RpcError, SegmentSet


def test_every_column_is_read(client):
    a = [[0, 0, 4, 0]] * 5
    b = [[1, -1, 1, 3], [2, 1, 2, 0], [4, 0, 5, 5], [3, 0, 7, 0], [9, 8, 9, 9]]
    met = client.intersect_segments(a, b, pairwise=True)
    kinds = [Contact.CROSS, Contact.TOUCH, Contact.JOIN, Contact.OVERLAP, Contact.DISJOINT]
    assert (len(met), met.contacts.tolist()) == (5, kinds)
    assert_array_equal([met.a, met.b], [range(5)] * 2)
    assert_array_equal(met.points[:4], [[1, 0], [2, 0], [4, 0], [3, 0]])
    assert_array_equal([met.t_a[:4], met.t_b[:4]], [[0.25, 0.5, 1, 0.75], [0.25, 1, 0, 0]])
    assert_array_equal(met.turns[:4], [1, -1, 1, 0])
    assert_array_equal(met.overlap_ends, [[4, 0, 1, 0.25]])
    assert met.points.flags.writeable


def test_a_tolerance_finds_gaps(client):
    lines = [[[0, 0], [4, 0]], [[1, 0.25], [1, 3]]]
    assert len(client.intersect_segments(lines)) == 0
    met = client.intersect_segments(lines, tolerance=0.5)
    assert (met.contacts.tolist(), met.gaps.tolist()) == ([Contact.NEAR], [0.25])


def test_only_the_kinds_and_columns_that_are_asked_for_come(client):
    lines = SegmentSet([[0, 0], [4, 0], [8, 0], [4, 0], [4, 4], [1, -1], [1, 1]], [3, 2, 2])
    met = client.intersect_segments(lines, contacts=[Contact.CROSS], columns=["points"])
    assert (met.b.tolist(), met.points.tolist(), met.left_out) == ([3], [[1, 0]], {Contact.JOIN: 2})
    assert (met.contacts.size, met.t_a.size, met.turns.size) == (0, 0, 0)
    met = client.intersect_segments(lines, contacts="touch", interior_joins=True, columns=[])
    assert (met.b.tolist(), met.points.size, met.left_out) == ([2, 2], 0, {Contact.CROSS: 1})
    with pytest.raises(ValueError, match="contacts is empty"):
        client.intersect_segments(lines, contacts=[])
    with pytest.raises(ValueError, match="a column is 'point'"):
        client.intersect_segments(lines, columns=["point"])


def test_sets_may_be_polylines_rays_or_empty(client):
    loop = SegmentSet([[0, 0], [4, 4], [4, 0], [0, 4]], [4])
    met = client.intersect_segments(loop)
    assert (met.a.tolist(), met.b.tolist(), met.points.tolist()) == ([0], [2], [[2, 2]])
    ray = SegmentSet([[3.5, 1, 3.75, 1]], extent="ray")
    assert client.intersect_segments(loop, ray).points.tolist() == [[4, 1]]
    assert client.intersect_segments(loop, []).points.shape == (0, 2)
    assert len(client.intersect_segments([])) == 0
    assert client.split_segments([]).pieces.coords.shape == (0, 2)


def crosses(count):
    """Two sets of diagonals, of which the i-th cross at (3 i + 1, 1)."""
    left = np.arange(count)[:, None] * [3, 0, 3, 0]
    return np.add(left, [0, 0, 2, 2]), np.add(left, [0, 2, 2, 0])


def test_large_sets_are_streamed_both_ways(client):
    count = 150_000
    rising, falling = crosses(count)
    met = client.intersect_segments(rising, SegmentSet(falling.reshape(-1, 2), [2] * count))
    assert_array_equal([met.a, met.b], [np.arange(count)] * 2)
    assert_array_equal(met.points, rising[:, :2] + 1)
    assert_array_equal(met.turns, np.full(count, -1))


def test_lines_are_split_where_they_meet(client):
    split = client.split_segments([[0, 0, 4, 0], [2, 0, 6, 0], [9, 9, 9, 9]])
    assert_array_equal(split.pieces.coords[:, 0], [0, 2, 2, 4, 4, 6])
    assert_array_equal(split.pieces.polyline_sizes, [2, 2, 2])
    assert_array_equal(split.source_counts, [1, 2, 1])
    assert_array_equal(split.sources, [0, 0, 1, 1])
    assert_array_equal(split.collapsed, [2])

    rounded = client.split_segments([[0.1, 0, 3.9, 0.2]], grid_size=1)
    assert_array_equal(rounded.pieces.coords, [[0, 0], [4, 0]])


def test_loose_ends_are_found_and_closed(client):
    lines = [[0, 0, 4, 0], [2, 3, 2, 0.25]]
    ends = client.intersect_segments(lines, loose_ends=True, tolerance=0.5)
    assert (list(ends.a), list(ends.b), list(ends.t_a), list(ends.gaps)) == ([1], [0], [1], [0.25])
    assert_array_equal(client.split_segments(lines, max_gap=0.5).nodes, [[0, 1], [1, 2], [3, 1]])
    apart = client.split_segments(lines, max_gap=0.5, heights=[0, 0, 5, 5], height_tolerance=0)
    assert_array_equal(apart.nodes, [[0, 1], [2, 3]])
    with pytest.raises(RpcError, match="loose_ends does not go with"):
        client.intersect_segments(lines, loose_ends=True, contacts="cross")


def test_many_lines_are_split_in_a_stream(client):
    lines = np.concatenate(crosses(30_000))
    split = client.split_segments(lines)
    assert_array_equal(split.sources, np.repeat(np.arange(len(lines)), 2))
    ends = split.pieces.coords.reshape(-1, 4, 2)
    assert_array_equal(ends[:, [0, 3]], lines.reshape(-1, 2, 2))
    assert_array_equal(ends[:, 1], ends[:, [0, 3]].mean(axis=1))


def test_bad_segments_are_named(client):
    with pytest.raises(ValueError, match=r"\(4, 2\), but need .* SegmentSet\(points"):
        client.intersect_segments([], np.zeros((4, 2)))
    with pytest.raises(ValueError, match="polyline_sizes is empty"):
        SegmentSet(np.zeros((4, 2)), [])
    lines = np.ones((100_000, 4))
    lines[5, 0] = np.inf
    with pytest.raises(RpcError, match=r"INVALID_ARGUMENT: a.coords\[20\]"):
        client.intersect_segments(lines)


def test_pieces_keep_heights(client):
    lines = [[0, 0, 4, 0], [1, -1, 1, 1], [1, 0, 4, 0]]
    result = client.split_segments(lines, heights=[[100, 200], [7, 9], [0, 0]])
    assert result.heights.tolist() == [100, 125, 125, 200, 7, 8, 8, 9]
    assert result.height_conflicts.tolist() == [2]
