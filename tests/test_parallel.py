from ivc_tools.parallel import BURST_BYTES, in_bursts


def test_bursts_keep_the_order_and_read_only_so_far_ahead():
    source = iter(range(10))
    items = in_bursts(source, lambda _: BURST_BYTES // 4)
    assert next(items) == 0
    assert next(source) == 4
    assert list(items) == [1, 2, 3, 5, 6, 7, 8, 9]
