"""Folders as Hive and Spark leave them."""

import bz2
import gzip
import struct
import zlib

import pyarrow as pa
import pyarrow.fs
import pyarrow.orc
import pyarrow.parquet
import pytest
from support.exports import failure, in_order, sliced, write_parquet
from support.proxy import Hold, HttpProxy
from support.services import PASSWORD, USER
from support.stores import S3_LOGIN
from support.worker import secret, unique, wait_until

TEXT_COLUMNS = [{"name": "id", "type": "bigint"}, {"name": "note", "type": "string"}]


def text_source(source, columns=TEXT_COLUMNS, **text):
    return {"files": {"path": f"{source}/", "format": "Text", "columns": columns, "text": text}}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def test_partitions_hidden_files_and_columns_added_later(start, create, source):
    target = create("id Int64, city Nullable(String), hour String, added Nullable(Int32)", on="old", shards=2)
    write_parquet(source / "city=..%2Fa%3Db'%25/hour=09/000000_0", {"ID": pa.array([1, 2, 3], pa.int32()), "Added": [7, 7, 7]})
    write_parquet(source / "city=__HIVE_DEFAULT_PARTITION__/hour=10/HIVE_UNION_SUBDIR_1/000000_0", {"id": [4]})
    write_parquet(source / "city=深圳/hour=08/000000_0", {"id": [5]})
    for junk in ["_SUCCESS", "city=x/hour=11/.part.crc", "_temporary/0/part", ".hive-staging/part", "city=x/hour=11/a._COPYING_"]:
        write(source / junk, b"junk")
    write(source / "city=x/hour=11/empty", b"")
    start(target.export(source, where=[{"column": "hour", "operator": "GreaterOrEqual", "value": "9"}])).finish()
    assert target.shards() == sliced([[key, "../a=b'%", "09", 7] for key in (1, 2, 3)] + [[4, None, "10", None]], 2)


@pytest.mark.parametrize("form", ["Parquet", "ORC"])
@pytest.mark.parametrize(("condition", "keys"), [
    ({"column": "id", "operator": "Less", "value": "3"}, range(3)),
    ({"column": "id", "operator": "In", "values": ["1500", "17", "5000"]}, [17, 1500]),
    ({"column": "name", "operator": "Greater", "value": "n2997"}, [2998, 2999]),
])
def test_where_skips_row_groups(start, create, source, form, condition, keys):
    target = create("id Int64", on="old")
    table = pa.table({"id": range(3000), "name": [f"n{key:04}" for key in range(3000)]})
    write_parquet(source / "part", table, row_group_size=1000)
    if form == "ORC":
        pyarrow.orc.write_table(table, source / "part", stripe_size=1, batch_size=1000)
    status = start(target.export({"files": {"path": str(source), "format": form}}, where=[condition])).finish()
    assert target.rows() == in_order([key] for key in keys)
    assert status["rowsRead"] == 1000 * len({key // 1000 for key in keys})


def test_old_orc_columns_go_by_position(start, create, source):
    target = create("id Int64, note String", on="old")
    source.mkdir()
    pyarrow.orc.write_table(pa.table({"_col0": [1], "_col1": ["a"]}), source / "000000_0")
    files = {"path": str(source), "format": "ORC"}
    assert "source.files.columns" in failure(start(target.export({"files": files})), "MissingColumn")
    start(target.export({"files": files | {"columns": TEXT_COLUMNS}})).finish()
    assert target.rows() == [[1, "a"]]


def hadoop_blocks(codec):
    def compress(text):
        pieces = [pa.compress(half, codec, asbytes=True) for half in (text[:3], text[3:])]
        return struct.pack(">I", len(text)) + b"".join(struct.pack(">I", len(piece)) + piece for piece in pieces)

    return compress


def test_text_in_every_compression_and_line_ending(start, create, source):
    target = create("id Int64, note Nullable(String)", on="old")
    forms = {
        "plain": bytes, "a.gz": lambda text: gzip.compress(text[:5]) + gzip.compress(text[5:]), "a.bz2": bz2.compress,
        "a.deflate": zlib.compress, "a.zst": lambda text: pa.compress(text, "zstd", asbytes=True),
        "a.snappy": hadoop_blocks("snappy"), "a.lz4": hadoop_blocks("lz4_raw"),
        "crlf": lambda text: text.replace(b"\n", b"\r\n"), "cr": lambda text: text.replace(b"\n", b"\r"),
        "bom": lambda text: b"\xef\xbb\xbf" + text, "unended": bytes.rstrip, "blank": lambda text: text + b"\n\n",
    }
    expected = []
    for n, (name, save) in enumerate(forms.items()):
        write(source / name, save(f"{n}1\x01中\n{n}2\x01\\N\n{n}3\x01\n".encode()))
        expected += [[n * 10 + 1, "中"], [n * 10 + 2, None], [n * 10 + 3, ""]]
    start(target.export(text_source(source))).finish()
    assert target.rows() == in_order(expected)


@pytest.mark.parametrize(("content", "cause"), [
    (b"id,note\n1,a\n\nx,b\n", 'line 4, column id: "x" does not fit'),
    (b"id,note\n1,a,b\n", "line 2, it has more fields"),
    (b"id;note\n1;a\n", "line 2, it has no delimiter"),
    ("id,note\n1,a\n".encode("utf-16"), "UTF-16"),
    (gzip.compress(b"id,note\n1,a\n", mtime=0), "not text"),
], ids=["value", "fields", "delimiter", "encoding", "compression"])
def test_text_that_would_be_misread(start, create, source, content, cause):
    target = create("id Int64, note String", on="old")
    write(source / "part", content)
    worker = start(target.export(text_source(source, delimiter=",", skipHeaderLines=1)))
    worker.finish(1)
    assert cause in worker.log and f"{source}/part" in worker.log


@pytest.mark.parametrize(("path", "cause"), [
    ("delta_0000001_0000001_0000/bucket_00000", "ACID"),
    (".hoodie/hoodie.properties", "source.hudi"),
    ("_delta_log/0.json", "Delta"),
    ("metadata/v1.metadata.json", "Iceberg"),
    ("dt=1/part", "not partitioned by"),
])
def test_refuses_a_folder_that_is_not_a_plain_table(start, create, source, path, cause):
    write_parquet(source / "part", {"id": [1]})
    write_parquet(source / path, {"id": [1]})
    assert cause in failure(start(create("id Int64", on="old").export(source)), "UnsupportedSource")


def test_a_missing_folder_and_a_broken_file(start, create, source):
    target = create("id Int64", on="old")
    failure(start(target.export(source)), "SourceNotFound")
    write(source / "part", b"PAR1 and no more")
    worker = start(target.export(source, retry={"attempts": 1}))
    worker.finish(1)
    assert f"{source}/part" in worker.log


def on_s3(s3, files):
    """Stores each path's ids, and returns the source."""
    bucket = unique("export")
    store = pyarrow.fs.S3FileSystem(access_key=USER, secret_key=PASSWORD, endpoint_override=s3, allow_bucket_creation=True)
    store.create_dir(bucket)
    for path, ids in files.items():
        pyarrow.parquet.write_table(pa.table({"id": ids}), f"{bucket}/t/{path}", filesystem=store)
    return {"files": {"path": f"s3a://{bucket}/t"}}


def export_from(endpoint, target, source, **spec):
    storage = {"s3": {"endpoint": endpoint, "secretRef": {"name": "s3"}}}
    return [secret("s3", **S3_LOGIN), *target.export(source, storage=storage, **spec)]


def test_a_folder_on_s3(start, create, s3):
    target = create("id Int64, city String", on="old", shards=2)
    start(export_from(s3, target, on_s3(s3, {"city=a%2Fb/part": range(100)}))).finish()
    assert target.shards() == sliced([[key, "a/b"] for key in range(100)], 2)


@pytest.mark.parametrize("on", ["current", "old"])
def test_an_insert_is_ended_while_its_source_stalls(start, create, s3, on):
    target, hold = create("id Int64", on=on), Hold()
    source = on_s3(s3, {"a": [1, 2], "b-stalls": [3], "c": [4]})
    with HttpProxy(s3) as proxy:
        proxy.inject(hold, when=lambda request: "b-stalls" in request.target)
        worker = start(export_from(proxy.url, target, source, retry={"attempts": 1}))
        hold.wait()
        wait_until(lambda: target.sql("SELECT name FROM system.parts WHERE database = '$db' AND table LIKE '%staging%'"))
        hold.release()
        worker.finish()
    assert target.rows() == [[1], [2], [3], [4]]
