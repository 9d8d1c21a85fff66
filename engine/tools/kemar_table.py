#!/usr/bin/env python3
"""Derives the built-in HRTF table from the MIT KEMAR measurements. Needs numpy and h5py.

    kemar_table.py MIT_KEMAR_normal_pinna.sofa engine/src/hrtf/kemar.bin

The measurements are by Bill Gardner and Keith Martin, MIT Media Lab, 1994. Debian's libmysofa1
package holds the SOFA file.

The table describes one ear, and the other is its mirror image. It has 19 elevations from -90 to 90
degrees, each with 72 azimuths that turn from straight ahead towards that ear. An entry is 33
little-endian 16-bit integers: 32 minimum-phase taps at 48 kHz in units of 1/8192, then the
microseconds by which this ear trails the other.
"""

import argparse
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

RATE_HZ = 48_000
TAPS = 32
# The engine's fractional delay lengthens a filter by three taps.
USED_TAPS = TAPS - 3
TAP_UNIT = 8192
FFT_SIZE = 512
FREQUENCIES_HZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE_HZ)
ELEVATIONS = np.arange(-90, 91, 10)
AZIMUTHS = np.arange(0, 360, 5)
LOWEST_MEASURED = -40
COLOUR_REMOVED = 0.35


def spectra(responses: Array, rate_hz: float) -> NDArray[np.complex128]:
    """The spectra at the table's frequencies, held level above the loudspeaker's range."""
    times_s = np.arange(responses.shape[-1]) / rate_hz
    turns = np.exp(-2j * np.pi * np.outer(times_s, np.minimum(FREQUENCIES_HZ, 18_000)))
    return np.asarray(responses @ turns, np.complex128)


def lag_s(ear: NDArray[np.complex128], other: NDArray[np.complex128]) -> Array:
    """How far one ear trails the other in the band where people hear timing."""
    lags_s = np.arange(-1000, 1001, 2) * 1e-6
    band = (FREQUENCIES_HZ > 200) & (FREQUENCIES_HZ < 1600)
    cross = (ear * other.conj())[..., band]
    turns = np.exp(2j * np.pi * np.outer(FREQUENCIES_HZ[band], lags_s))
    return lags_s[((cross / np.abs(cross)) @ turns).real.argmax(axis=-1)]


def on_grid(values: Array, positions: Array) -> Array:
    """Interpolates each measured ring, and closes the unmeasured cap below on its mean."""
    rings = []
    for elevation in map(float, ELEVATIONS):
        on_ring = np.abs(positions[:, 1] - max(elevation, LOWEST_MEASURED)) < 1
        azimuths = positions[on_ring, 0]
        columns = [np.interp(AZIMUTHS, azimuths, one, period=360) for one in values[on_ring].T]
        ring = np.stack(columns, axis=-1)
        below = max(LOWEST_MEASURED - elevation, 0) / (90 + LOWEST_MEASURED)
        rings.append(ring + below * (ring.mean(axis=0) - ring))
    return np.stack(rings)


def mirrored(grid: NDArray) -> NDArray:
    """The same grid for the other ear."""
    return np.roll(grid[:, ::-1], 1, axis=1)


def diffuse_field(log_gains: Array) -> Array:
    """The log of the gain whose power is the mean over the sphere."""
    power = np.exp(2 * log_gains).mean(axis=1)
    return np.log(np.average(power, axis=0, weights=np.cos(np.radians(ELEVATIONS)))) / 2


def short_filters(log_gains: Array) -> Array:
    """Minimum-phase filters, faded out over their last taps."""
    cepstrum = np.fft.irfft(log_gains)
    cepstrum[..., 1 : FFT_SIZE // 2] *= 2
    cepstrum[..., FFT_SIZE // 2 + 1 :] = 0
    taps = np.fft.irfft(np.exp(np.fft.rfft(cepstrum)))[..., :TAPS]
    return taps * np.sin(np.pi / 2 * np.clip((USED_TAPS - np.arange(TAPS)) / 10, 0, 1)) ** 2


def derive(responses: Array, positions: Array, rate_hz: float) -> NDArray[np.int16]:
    """Makes the table from responses indexed by direction, ear (left first) and time."""
    left, right = spectra(responses[:, 0], rate_hz), spectra(responses[:, 1], rate_hz)
    left_gains, right_gains = (on_grid(np.log(np.abs(ear)), positions) for ear in (left, right))
    log_gains = (left_gains + mirrored(right_gains)) / 2

    # What all directions share is the loudspeaker and the ear canal, and would only colour the mix.
    log_gains -= diffuse_field(log_gains)
    # A dummy's outer ear cuts notches of 20 dB where the player's own would not. Softening what
    # the two ears share keeps the cues for height and for front and back, with less colour.
    shared = np.logaddexp(2 * log_gains, 2 * mirrored(log_gains)) / 2 - np.log(2) / 2
    log_gains -= COLOUR_REMOVED * shared
    # The loudspeaker had no bass to measure, and a head casts no shadow there.
    log_gains *= np.clip((FREQUENCIES_HZ - 100) / 200, 0, 1)
    # Shortening the filters colours them again, so equalise the result. Each ear gets half of the
    # power, as with panning.
    for _ in range(4):
        achieved = np.log(np.abs(np.fft.rfft(short_filters(log_gains), FFT_SIZE)))
        log_gains += np.log(0.5) / 2 - diffuse_field(achieved)
    taps = short_filters(log_gains)

    # The filters have some lag of their own, and the delay supplies the rest.
    measured_s = on_grid(lag_s(left, right)[:, None], positions)[..., 0]
    filters = np.fft.rfft(taps, FFT_SIZE)
    delay_s = measured_s - lag_s(filters, mirrored(filters))
    delay_s = (delay_s - mirrored(delay_s)) / 2

    table = np.round(np.concatenate([taps * TAP_UNIT, delay_s[..., None] * 1e6], axis=-1))
    if np.abs(table).max() > np.iinfo(np.int16).max:
        raise ValueError("a tap does not fit in 16 bits")
    return table.astype("<i2")


def main() -> None:
    parser = argparse.ArgumentParser(description="Derives the built-in HRTF table.")
    parser.add_argument("sofa", type=Path, help="MIT_KEMAR_normal_pinna.sofa")
    parser.add_argument("table", type=Path, help="the file to write")
    arguments = parser.parse_args()
    with h5py.File(arguments.sofa) as sofa:
        table = derive(sofa["Data.IR"][:], sofa["SourcePosition"][:], sofa["Data.SamplingRate"][0])
    arguments.table.write_bytes(table.tobytes())


if __name__ == "__main__":
    main()
