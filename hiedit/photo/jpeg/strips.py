"""Restart markers cut a scan into parts that are coded apart, so strips of a JPEG can be JPEGs themselves."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hiedit.photo.jpeg.segments import (
    RESTART_INTERVAL,
    SCAN,
    Frame,
    Segment,
    restart_interval,
    with_height,
)
from hiedit.photo.metadata.directory import Buffer

_FIRST_MARKER, _MARKER_COUNT = 0xD0, 8


def stacked(strips: Sequence[Sequence[Segment]]) -> list[Segment]:
    """One picture from strips with the same tables. All but the last have one height, in whole units."""
    if len(strips) == 1:
        return list(strips[0])
    *headers, scan = strips[0]
    frame, height = Frame.of(headers), sum(Frame.of(strip).height for strip in strips)
    interval = Segment(RESTART_INTERVAL, (frame.units_across * frame.height // frame.unit_height).to_bytes(2))

    def pieces() -> Iterator[Buffer]:
        for number, strip in enumerate(strips[:-1]):
            yield from (strip[-1].scan, bytes([0xFF, _FIRST_MARKER + number % _MARKER_COUNT]))
        yield strips[-1][-1].scan

    return [*(with_height(one, height) for one in headers), interval, replace(scan, scan=b"".join(pieces()))]


@dataclass(frozen=True)
class Strip:
    """Some rows of a picture, which begin and end at restart markers."""

    whole: Sequence[Segment]
    top: int
    height: int
    start: int
    stop: int
    """Places in the scan's bytes."""

    @classmethod
    def around(cls, whole: Sequence[Segment], top: int, bottom: int) -> Strip | None:
        """The least one that holds these rows. None unless the picture is a single scan with markers."""
        frame, interval = Frame.of(whole), restart_interval(whole)
        if not interval or [one for one in whole if one.marker == SCAN] != [whole[-1]]:
            return None
        # Markers count to eight and begin again, and the strip's own must begin with the first.
        units = math.lcm(_MARKER_COUNT * interval, frame.units_across)
        rows, markers = units // frame.units_across * frame.unit_height, units // interval
        first, last = top // rows, math.ceil(bottom / rows)
        places = _marker_places(whole[-1].scan)
        if len(places) != (frame.units_across * math.ceil(frame.height / frame.unit_height) - 1) // interval:
            return None
        start = places[first * markers - 1] + 2 if first else 0
        stop = places[last * markers - 1] if last * rows < frame.height else len(whole[-1].scan)
        return cls(whole, first * rows, min(last * rows, frame.height) - first * rows, start, stop)

    @property
    def segments(self) -> list[Segment]:
        *headers, scan = self.whole
        part = replace(scan, scan=scan.scan[self.start : self.stop])
        return [*(with_height(one, self.height) for one in headers), part]

    def replaced_by(self, coded: Buffer) -> list[Segment]:
        """The whole picture, with other bytes for this strip."""
        *headers, scan = self.whole
        parts = scan.scan[: self.start], coded, scan.scan[self.stop :]
        return [*headers, replace(scan, scan=b"".join(parts))]


def _marker_places(scan: Buffer) -> list[int]:
    data = np.frombuffer(scan, np.uint8)
    escapes = np.flatnonzero(data[:-1] == 0xFF)
    places: list[int] = escapes[data[escapes + 1] & ~np.uint8(_MARKER_COUNT - 1) == _FIRST_MARKER].tolist()
    return places
