"""A signal to stop is never lost."""

import subprocess
import sys

import pytest

SIGNAL_WHILE_CONVERTING_SOUND = """
import _thread, operator, signal, sys, time
from contextlib import suppress
from functools import partial
import av
from avtts.cli import _stop_as_on_ctrl_c

signal.signal(signal.SIGINT, signal.default_int_handler)
_stop_as_on_ctrl_c()
graph = av.filter.Graph()
source = graph.add_abuffer(format="s16", sample_rate=8000, layout="mono")
graph.link_nodes(source, graph.add("abuffersink")).configure()
stop = partial(_thread.interrupt_main, signal.Signals[sys.argv[1]])
try:
    with suppress(BlockingIOError):  # As PyAV's resampler does, once it has pulled all there is.
        list(map(operator.call, [stop, graph.pull]))  # No Python runs between the two.
    for _ in range(1000):
        time.sleep(0.01)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_that_comes_while_pyav_converts_sound_still_stops_the_command(name):
    command = [sys.executable, "-c", SIGNAL_WHILE_CONVERTING_SOUND, name]
    assert subprocess.check_output(command, text=True).split() == ["stopped"]
