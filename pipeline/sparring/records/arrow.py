"""Arrow schemas come from the declared record types, never from the data."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import msgspec.inspect as types
import pyarrow as pa
import pyarrow.json

# Texts that `datasets` gives back as the JSON values that they hold, for objects whose keys vary.
JsonTexts = Annotated[list[str], msgspec.Meta(description="json")]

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
    # Its reader knows no JSON type, so that is read as text.
    readable = pa.schema(
        field.with_type(pa.list_(pa.string())) if field.type == pa.list_(pa.json_()) else field for field in schema
    )
    table = pyarrow.json.read_json(
        pa.BufferReader(block),
        read_options=pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
        parse_options=pyarrow.json.ParseOptions(explicit_schema=readable, unexpected_field_behavior="error"),
    )
    return table if readable == schema else table.cast(schema)


def _arrow_type(declared: types.Type) -> pa.DataType:
    match declared:
        case types.Metadata(extra_json_schema={"description": "json"}):
            return pa.list_(pa.json_())
        case types.UnionType(types=options):
            (present,) = (option for option in options if not isinstance(option, types.NoneType))
            return _arrow_type(present)
        case types.ListType(item_type=item) | types.VarTupleType(item_type=item):
            return pa.list_(_arrow_type(item))
        case types.StructType(fields=fields) | types.TypedDictType(fields=fields) | types.DataclassType(fields=fields):
            return pa.struct([(field.encode_name, _arrow_type(field.type)) for field in fields])
    return _SCALARS[type(declared)]
