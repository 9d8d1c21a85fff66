#!/usr/bin/env python3
"""Writes the sounds beside this file, which the fixtures' banks name."""

import math
import struct
import wave
from pathlib import Path

RATE = 8000


def tone(name: str, periods: float, gain: float) -> None:
    """A tenth of a second of a sine, cut flat wherever it passes full scale."""
    frames = RATE // 10
    wanted = (gain * math.sin(math.tau * periods * n / frames) for n in range(frames))
    samples = [round(32767 * max(-1.0, min(1.0, sample))) for sample in wanted]
    with wave.open(str(Path(__file__).with_name(name)), "wb") as file:
        file.setparams((1, 2, RATE, frames, "NONE", ""))
        file.writeframes(struct.pack(f"<{frames}h", *samples))


tone("tone.wav", 10, 0.5)
tone("cut.wav", 10.25, 0.5)
tone("normalised.wav", 10, 1.0)
tone("overdriven.wav", 10, 2.0)
