"""SliceExport beside Spark over JDBC and ClickHouse's own engine, and on other shapes of data."""

import gzip
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import alarms_parquet
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.fs
import pyarrow.orc
import pyarrow.parquet
from costs import PEERS, Cost, Row, floor_seconds, measure, run_millrace, run_peer
from support.clickhouse import Target, servers, sql
from support.exports import write_parquet
from support.services import PASSWORD, USER, running
from support.stores import S3_LOGIN, web_url
from support.worker import secret, unique

FILES = 8
ALARMS = ", ".join(f"{field.name} {alarms_parquet.CLICKHOUSE_TYPES[field.type]}" for field in alarms_parquet.SCHEMA)
HIVE_TYPES = {"String": "string", "Int32": "int", "Int64": "bigint", "DateTime": "timestamp", "Decimal(18, 5)": "decimal(18,5)"}


def write_alarms(folder: Path, count: int) -> None:
    folder.mkdir()
    for n in range(FILES):
        first, end = count * n // FILES, count * (n + 1) // FILES
        alarms_parquet.write(folder / f"part-{n}.parquet", first, end - first, seed=1)


def checksums(urls: list[str], table: str, digest: str = "cityHash64(*)") -> list[list[int]]:
    return [[int(number) for number in sql(url, f"SELECT count(), sum({digest}) FROM {table}").split()] for url in urls]


def total(by_shard: list[list[int]]) -> list[int]:
    return [sum(column) % 2**64 for column in zip(*by_shard, strict=True)]


def require_equal(ours: object, theirs: object, what: str) -> None:
    if ours != theirs:
        raise RuntimeError(f"{what}: our rows have the checksums {ours}, not {theirs}")


def export(scratch: Path, target: Target, source: Any, digest: str = "cityHash64(*)", **spec: Any) -> tuple[Cost, Any]:
    """Returns each shard's checksum, and drops the target."""
    cost, _ = run_millrace(scratch, [secret("s3", **S3_LOGIN), *target.export(source, timeZone="UTC", **spec)])
    result = checksums(target.urls, f"{target.database}.t", digest)
    target.drop()
    return cost, result


def peer_cost(figures: dict[str, Any]) -> Cost:
    return Cost(figures["cpuSecondsAfterStart"], figures["wallSecondsAfterStart"], figures["peakRssMb"])


def run(scratch: Path, scale: float) -> list[Row]:
    count, folder = int(4_000_000 * scale), scratch / "alarms"
    write_alarms(folder, count)
    with servers(18323, 4) as urls:
        ours, by_shard = export(scratch, Target(urls, ALARMS, "ORDER BY id"), folder)
        spark = run_peer([sys.executable, PEERS / "spark_clickhouse.py", folder, "--shards", ",".join(urls)])
        require_equal(by_shard, checksums(urls, "alarms_spark"), "Spark")
    engine = run_peer([sys.executable, PEERS / "engine_slices.py", folder, scratch])
    require_equal(total(by_shard), engine["checksum"], "the engine")
    floor = floor_seconds("read", *folder.iterdir())
    return [
        Row("Export to 4 shards", count, ours, "Spark over JDBC", peer_cost(spark), 20, 10, floor_seconds=floor),
        Row("Export to 4 shards", count, ours, "ClickHouse's own engine", peer_cost(engine), 2, floor_seconds=floor),
    ]


def other_forms(scratch: Path, folder: Path) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """The same alarms in other formats and places: a name, the files source, and its storage."""
    for name in ["orc", "text", "gzip"]:
        (scratch / name).mkdir()
    for file in folder.iterdir():
        rows = pyarrow.parquet.read_table(file)
        pyarrow.orc.write_table(rows, scratch / "orc" / file.stem, compression="snappy")
        options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\x01", quoting_style="none")
        pyarrow.csv.write_csv(rows, scratch / "text" / file.stem, options)
        (scratch / "gzip" / f"{file.stem}.gz").write_bytes(gzip.compress((scratch / "text" / file.stem).read_bytes(), 1))
    columns = [{"name": field.name, "type": HIVE_TYPES[alarms_parquet.CLICKHOUSE_TYPES[field.type]]}
               for field in alarms_parquet.SCHEMA]
    yield "ORC", {"path": str(scratch / "orc"), "format": "ORC"}, {}
    yield "text", {"path": str(scratch / "text"), "format": "Text", "columns": columns}, {}
    yield "gzipped text", {"path": str(scratch / "gzip"), "format": "Text", "columns": columns}, {}

    place = unique("bench")
    with running("s3", 19000) as address:
        store = pyarrow.fs.S3FileSystem(access_key=USER, secret_key=PASSWORD, endpoint_override=address, scheme="http",
                                        allow_bucket_creation=True, allow_bucket_deletion=True)
        store.create_dir(place)
        pyarrow.fs.copy_files(str(folder), place, destination_filesystem=store)
        yield "S3", {"path": f"s3://{place}"}, {"s3": {"endpoint": f"http://{address}", "secretRef": {"name": "s3"}}}
        store.delete_dir(place)
    with running("hdfs", 19820) as address:
        for file in folder.iterdir():
            url = f"{web_url(address)}/webhdfs/v1/lake/{place}/{file.name}?op=CREATE&user.name={USER}"
            measure(["curl", "-sSfL", "--noproxy", "*", "-T", file, url])
        yield "HDFS", {"path": f"hdfs://{address}/lake/{place}"}, {"hdfs": {"webURLs": [web_url(address)], "user": USER}}


def wide_alarms(scratch: Path, urls: list[str], count: int) -> Iterator[Row]:
    folder = scratch / "alarms"
    write_alarms(folder, count)
    cost, expected = export(scratch, Target(urls, ALARMS), folder)
    yield Row("Export: Parquet", count, cost)
    for name, files, storage in other_forms(scratch, folder):
        cost, result = export(scratch, Target(urls, ALARMS), {"files": files}, storage=storage)
        require_equal(result, expected, name)
        yield Row(f"Export: {name}", count, cost)
    with servers(18423, 32, CLICKHOUSE="old") as many:
        cost, result = export(scratch, Target(many, ALARMS), folder, digest="cityHash64(id)")
    require_equal(total(result)[0], count, "32 shards")
    yield Row("Export: 32 shards of 18.16", count, cost)


def wide_shapes(scratch: Path, urls: list[str], scale: float) -> Iterator[Row]:
    def measured(name: str, count: int, files: int, columns: dict[str, str], keys: str = "", path: str = "{}") -> Row:
        """Each column is a type of VALUES."""
        folder = scratch / unique("shape")
        for n in range(files):
            ids = pa.arange(count * n // files, count * (n + 1) // files)
            write_parquet(folder / path.format(n), {"id": ids} | {key: VALUES[kind](ids) for key, kind in columns.items()})
        definition = ", ".join(["id Int64", *(f"{key} {kind}" for key, kind in columns.items()), *(["p UInt16"] if keys else [])])
        cost, result = export(scratch, Target(urls, definition, f"{keys} ORDER BY tuple()"), folder, digest="id")
        require_equal(total(result), [count, count * (count - 1) // 2], name)
        return Row(f"Export: {name}", count, cost)

    narrow, million = {"note": "String"}, int(1_000_000 * scale)
    yield measured("300 columns", million // 5, 2, {f"c{i}": list(VALUES)[i % 3] for i in range(299)})
    yield measured("nullable and array columns", 2 * million, 4, {f"c{i}": kind for i, kind in enumerate(list(VALUES)[3:] * 2)})
    yield measured("50,000 small files", million, int(50_000 * scale), narrow)
    yield measured("1,000 partitions", million, int(1000 * scale), narrow, "PARTITION BY p", "p={}/part")
    yield measured("narrow rows", 4 * million, 4, narrow)
    yield measured("narrow rows, ten times as many", 40 * million, 40, narrow)


def with_nulls(values: pa.Array, ids: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(pc.bit_wise_and(ids, 3), 0), None, values)


def in_pairs(values: pa.Array) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(pa.concat_arrays([values, values]), 2).cast(pa.list_(values.type))


VALUES = {
    "Int64": lambda ids: pc.multiply(ids, 7919),
    "Float64": pc.sqrt,
    "String": lambda ids: pc.bit_wise_and(ids, 1023).cast(pa.string()),
    "Nullable(Int64)": lambda ids: with_nulls(ids, ids),
    "Nullable(String)": lambda ids: with_nulls(ids.cast(pa.string()), ids),
    "Array(Int64)": in_pairs,
    "Array(String)": lambda ids: in_pairs(ids.cast(pa.string())),
}


def wide(scratch: Path, scale: float) -> list[Row]:
    with servers(18323, 4) as urls:
        return [*wide_alarms(scratch, urls, int(1_000_000 * scale)), *wide_shapes(scratch, urls, scale)]
