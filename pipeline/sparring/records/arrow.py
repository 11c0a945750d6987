"""Arrow schemas come from the declared record types, never from the data."""

from collections.abc import Sequence

import msgspec.inspect as types
import pyarrow as pa
import pyarrow.json

_SCALARS = {
    types.StrType: pa.string(),
    types.EnumType: pa.string(),
    types.LiteralType: pa.string(),
    types.IntType: pa.int64(),
    types.FloatType: pa.float64(),
    types.BoolType: pa.bool_(),
}


def schema_of(record: type) -> pa.Schema:
    return pa.schema(_arrow_type(types.type_info(record)))


def table_of(rows: Sequence[bytes], schema: pa.Schema) -> pa.Table:
    """A table from JSON objects, one a row. Arrow parses them faster than it converts Python objects."""
    block = b"\n".join(rows)
    return pyarrow.json.read_json(
        pa.BufferReader(block),
        read_options=pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
        parse_options=pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
    )


def _arrow_type(declared: types.Type) -> pa.DataType:
    match declared:
        case types.UnionType(types=options):
            (present,) = (option for option in options if not isinstance(option, types.NoneType))
            return _arrow_type(present)
        case types.ListType(item_type=item) | types.VarTupleType(item_type=item):
            return pa.list_(_arrow_type(item))
        case types.StructType(fields=fields):
            return pa.struct([(field.encode_name, _arrow_type(field.type)) for field in fields])
    return _SCALARS[type(declared)]
