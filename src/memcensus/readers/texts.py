"""What is kept of a batch of items' texts: a hash, a size and, for replay, the first line."""

from hashlib import sha256

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.core.arrays import Mask
from memcensus.readers import merge_keys
from memcensus.readers.first_line import one_liner

# Words with single spaces between them, after any heading or list marker. No tag, no emphasis, no
# unusual blank, and too short to be cut. RE2 reads bytes here, so other alphabets are left out.
_PLAIN = r"\A(?:#{1,6} )?(?:[-*>] )?(?P<line>[0-9A-Za-z](?: ?[!-)+-;=-~])*)(?:\n|\z)"
_LONGEST = 140


def first_lines(bodies: pa.Array) -> pa.Array:
    """Arrow does the plain ones, many times faster."""
    starts = pc.binary_slice(bodies, 0, 2 * _LONGEST)
    lines = pc.struct_field(pc.extract_regex(starts, _PLAIN), "line").cast(pa.string())
    is_hard = pc.fill_null(pc.greater(pc.binary_length(lines), _LONGEST), True)
    hard = [
        one_liner((bodies[row].as_py() or b"").decode(errors="replace"))
        for row in pc.indices_nonzero(is_hard).to_pylist()
    ]
    return pc.replace_with_mask(lines, is_hard, pa.array(hard, pa.string()))


def described(bodies: pa.Array, *, with_first_lines: bool) -> tuple[dict[str, pa.Array], Mask]:
    """Columns of items from their texts' bytes, and which texts stand in for others."""
    listed = bodies.to_pylist()
    hashes = [None if x is None else sha256(x).hexdigest() for x in listed]
    found = {"content_hash": pa.array(hashes, pa.string()), "size": pc.binary_length(bodies)}
    try:
        found["text"] = bodies.cast(pa.large_string())
    except pa.ArrowInvalid:
        decoded = (None if x is None else x.decode(errors="replace") for x in listed)
        found["text"] = pa.array(decoded, pa.large_string())
    if with_first_lines:
        found["one_liner"] = first_lines(bodies)
    return found, np.array([x is None or merge_keys.is_stand_in(x) for x in listed], bool)
