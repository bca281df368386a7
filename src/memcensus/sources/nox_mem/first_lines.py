"""The one-liners of a batch of chunks. Arrow does the plain ones, many times faster."""

import pyarrow as pa
import pyarrow.compute as pc

from memcensus.readers.first_line import one_liner

# Words with single spaces between them, after any heading or list marker. No tag, no emphasis, no
# unusual blank, and too short to be cut. RE2 reads bytes here, so other alphabets are left out.
_PLAIN = r"\A(?:#{1,6} )?(?:[-*>] )?(?P<line>[0-9A-Za-z](?: ?[!-)+-;=-~])*)(?:\n|\z)"
_LONGEST = 140


def first_lines(bodies: pa.Array) -> pa.Array:
    starts = pc.binary_slice(bodies, 0, 2 * _LONGEST)
    lines = pc.struct_field(pc.extract_regex(starts, _PLAIN), "line").cast(pa.string())
    is_hard = pc.fill_null(pc.greater(pc.binary_length(lines), _LONGEST), True)
    hard = [
        one_liner((bodies[row].as_py() or b"").decode(errors="replace"))
        for row in pc.indices_nonzero(is_hard).to_pylist()
    ]
    return pc.replace_with_mask(lines, is_hard, pa.array(hard, pa.string()))
