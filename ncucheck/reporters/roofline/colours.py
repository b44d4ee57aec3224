"""The roofline's colours. Each carries white text, and can be seen on white and on black."""

import numpy as np

# Told apart with any colour vision.
DISTINCT = ("#2b7bc9", "#c96400", "#12875f", "#b055ab")
TIME_COLOURS = ("#a38b00", "#3f9d4b", "#21918c", "#4a68b0", "#8a3fa8")  # shortest first
RAMP = ((0xC9, 0x7B, 0x00), (0x3F, 0x9D, 0x4B), (0x21, 0x7E, 0xB0), (0x8A, 0x3F, 0xA8))


def profile_colours(count: int) -> list[str]:
    """Give each profile a colour.

    A long series gets a ramp from oldest to newest, so that no colour repeats.
    """
    if count <= len(DISTINCT):
        return list(DISTINCT[:count])
    places, stops = np.linspace(0, len(RAMP) - 1, count), range(len(RAMP))
    channels = [np.interp(places, stops, channel) for channel in zip(*RAMP, strict=True)]
    return ["#" + "".join(f"{round(c):02x}" for c in rgb) for rgb in zip(*channels, strict=True)]
