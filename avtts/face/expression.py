"""What a face does in one frame, apart from its mouth."""

from typing import NamedTuple


class Expression(NamedTuple):
    """Each channel is a change from the face as it was pictured. Lengths are in eye spans."""

    nod: float = 0.0
    """Radians; the chin goes down."""
    turn: float = 0.0
    """Radians; the nose goes to the picture's right."""
    roll: float = 0.0
    """Radians, clockwise in the picture."""
    shift: complex = 0j
    """Of the whole head: x + iy, with y down."""
    brows: float = 0.0
    """How far they rise."""
    lids: float = 0.0
    """The share of the eye that the lids have covered: 1 is shut."""
    gaze: complex = 0j
    """How far the irises move: x + iy, with y down."""

    @property
    def moves(self) -> bool:
        """Whether it does more than blink."""
        return any(self._replace(lids=0))
