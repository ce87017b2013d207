"""The fuzzer's checks without the fuzzer, so that they keep up with the decoders."""

import pytest

from bench.fuzz_seeds import SEEDS
from bench.fuzz_targets import CHECKS
from firmware_bridge.sources.cyton.protocol import CytonDecoder
from firmware_bridge.sources.shimmer.packets import ShimmerDecoder
from firmware_bridge.sources.shimmer.protocol import ReplyDecoder


def check_seeds(name):
    for seed in SEEDS[name]():
        CHECKS[name](seed)


@pytest.mark.parametrize("name", CHECKS)
def test_the_seeds_pass(name):
    check_seeds(name)


@pytest.mark.parametrize(
    ("name", "decoder"),
    [("cyton", CytonDecoder), ("shimmer", ShimmerDecoder), ("shimmer-replies", ReplyDecoder)],
)
def test_a_decoder_that_forgets_unfinished_bytes_is_caught(name, decoder, monkeypatch):
    feed = decoder.feed

    def forgetful(self, chunk):
        self._tail = b""
        return feed(self, chunk)

    monkeypatch.setattr(decoder, "feed", forgetful)

    with pytest.raises(AssertionError, match="how the bytes were cut"):
        check_seeds(name)
