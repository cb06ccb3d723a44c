"""What a pipeline file spells as a contract does: the mapping, the key and the metadata."""

from notation import STRING, Schema, about, any_case, any_of, closed, list_of, matching, ref

_USUAL_TYPES = (
    "string boolean tinyint smallint int long float double decimal date time timestamp "
    "timestamptz binary uuid json struct array map"
)
_OTHER_TYPES = (
    "text,varchar,varchar2,nvarchar,char,nchar,character,clob,enum,varbinary,bytes,blob,bytea,raw,"
    "bool,bit,int2,int16,integer,int4,int32,mediumint,serial,year,bigint,longint,int8,int64,"
    "bigserial,float4,float32,real,double precision,float8,float64,dec,numeric,number,guid,"
    "uniqueidentifier,jsonb,variant,super,object,datetime,datetime2,smalldatetime,timestamp_ntz,"
    "timestampntz,timestamp without time zone,timestamp_tz,timestamp_ltz,timestamp with time zone,"
    "row,record,bignumeric,money,interval,geography,geometry,geom,point,hll"
)
_TYPE_NAMES = "|".join(map(any_case, _USUAL_TYPES.split() + _OTHER_TYPES.split(",")))
_IDENTIFIER = "[A-Za-z_][A-Za-z0-9_]*"
_NAME = matching(f"^{_IDENTIFIER}$")
_PATH = matching(rf"^{_IDENTIFIER}(\.{_IDENTIFIER}|\['[^']+'\])*$")
_DESCRIPTION = about("What the column means.", STRING)


def _one_of(words: str) -> Schema:
    return {"enum": words.split()}


_NESTED = {
    "type": about("Such as string, long or decimal(18,2).", ref("columnType")),
    "required": about("Whether it is never null.", {"type": "boolean"}),
    "fields": about("A struct's fields.", ref("columns")),
    "element": about("An array's element.", ref("nestedType")),
    "key": about("A map's key, which is a required string.", ref("nestedType")),
    "value": about("A map's value.", ref("nestedType")),
}
_COLUMN = {
    "name": about("The column's name.", _NAME),
    **_NESTED,
    "description": _DESCRIPTION,
    "sensitivity": about("How private its values are.", STRING),
    "semanticType": about("What kind of thing it holds.", STRING),
    "businessName": about("Its name for people.", STRING),
    "businessDefinition": about("Its meaning for people.", STRING),
    "validationRules": about("weir does not enforce these.", list_of({"type": "object"})),
    "quality": about("weir does not enforce these.", list_of({"type": "object"})),
    "tags": about("Words that classify it.", list_of(STRING)),
    "labels": about("Texts by name.", {"type": "object", "additionalProperties": STRING}),
}
_KEY = {
    "format": about(
        "How the key is encoded.", _one_of("raw json avro-confluent protobuf protobuf-confluent")
    ),
    "schema": about("The key's columns.", ref("columns")),
    "prefix": about("Goes before the name of each of them.", _NAME),
}
_METADATA_COLUMN = {
    "name": about("The column's name.", _NAME),
    "from": about(
        "What it holds.",
        _one_of("topic partition offset timestamp timestamp-type headers leader-epoch"),
    ),
    "description": _DESCRIPTION,
}
_EXPLODE = {
    "path": about("The array.", _PATH),
    "as": about("The name by which paths reach its element.", _NAME),
}
_MAPPED_COLUMN = {
    "name": about(
        "An output column, or a field of one.", matching(rf"^{_IDENTIFIER}(\.{_IDENTIFIER})*$")
    ),
    "from": about("A source path, such as customer.id or attributes['channel'].", _PATH),
    "cast": about("The type to convert the value to.", ref("columnType")),
    "description": _DESCRIPTION,
}
_MAPPING = {
    "explode": about("Makes a row of each element of an array.", closed(_EXPLODE, "path", "as")),
    "columns": about(
        "The outputs that are not read from the field of their name.",
        list_of(closed(_MAPPED_COLUMN, "name", "from"), least=1),
    ),
}

DEFINITIONS = {
    "mapping": closed(_MAPPING),
    "key": closed(_KEY, "format", "schema"),
    "metadata": list_of(closed(_METADATA_COLUMN, "name", "from"), least=1),
    "columns": list_of(closed(_COLUMN, "name", "type"), least=1),
    "nestedType": closed(_NESTED, "type"),
    "columnType": any_of(
        _one_of(_USUAL_TYPES), matching(rf"^\s*({_TYPE_NAMES})\s*(\([^()]*\))?\s*$")
    ),
}
