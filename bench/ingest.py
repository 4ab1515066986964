"""Kafka into Hudi, beside Spark."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import alarms
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet
from costs import PEERS, Cost, Row, floor_seconds, run_millrace, run_peer
from ingest_wide import ALARM_FIELDS, ALARM_INSERT, ALARM_UPSERT, fill, wide
from support.services import ROOT, running
from support.tables import Table
from support.topics import Kafka

__all__ = ["run", "wide"]

BUCKET_INDEX = ["--option", "hoodie.index.type=BUCKET", "--option", "hoodie.bucket.index.num.buckets=1"]


def newest_rows(table: Path) -> pa.Table:
    """The newest version of each file group, sorted by id."""
    by_instant = sorted(table.glob("[!.]*/*.parquet"), key=lambda path: path.stem.rpartition("_")[2])
    newest = {(path.parent, path.name.partition("_")[0]): path for path in by_instant}
    columns = [field["name"] for field in ALARM_FIELDS]
    return pa.concat_tables(pyarrow.parquet.read_table(path, columns=columns) for path in newest.values()).sort_by("id")


def tied_ids(first: int, count: int, keys: int) -> list[str]:
    """The alarms with two updates in one second, between which Spark chooses at random."""
    states = Counter((alarm["id"], alarm["updateTime"]) for alarm in map(json.loads, alarms.alarms(first, count, keys, seed=1)))
    return [key for (key, _), times in states.items() if times > 1]


def check_equal(ours: Table, theirs: Path, left_out: list[str]) -> None:
    settled = ~pyarrow.compute.field("id").isin(pa.array(left_out, pa.string()))
    rows, expected = (newest_rows(path).filter(settled) for path in (ours.local(), theirs))
    if not rows.equals(expected.cast(rows.schema)):
        raise RuntimeError(f"our table differs from Spark's at {theirs}")


def spark(kafka: Kafka, topics: list[str], table: Path, operation: str, *options: str) -> Cost:
    figures = run_peer([ROOT / "scripts/services/hudi.sh", "spark", "1.1.1", PEERS / "spark_hudi.py", "--warm", "--brokers",
                        kafka.brokers, "--topics", ",".join(topics), "--table", table, "--operation", operation, *options])
    return Cost(figures["warm_cpu_seconds"], figures["warm_wall_seconds"], figures["peak_rss_mib"])


def run(scratch: Path, scale: float) -> list[Row]:
    def ingest(table: Table, topics: list[str], settings: dict[str, Any]) -> Cost:
        job = table.job(kafka, topics, ALARM_FIELDS, settings, timeZone="UTC", commit={})
        return run_millrace(scratch, job, "--until-caught-up")[0]

    count, updates = int(2_000_000 * scale), int(500_000 * scale)
    with running("kafka", 19092) as brokers:
        kafka = Kafka(brokers)
        new, changed = fill(kafka, 0, count, 0), fill(kafka, count, updates, count)
        table = Table(scratch)
        ours = ingest(table, new, ALARM_INSERT)
        floor = floor_seconds("fetch", brokers, *new) + floor_seconds("write", *table.local().glob("[!.]*/*.parquet"))
        theirs = spark(kafka, new, scratch / "bulk", "bulk_insert")
        rows = [Row("Insert", count, ours, "Spark, bulk_insert", theirs, 10, 10, floor_seconds=floor)]
        check_equal(table, scratch / "bulk", [])
        table, tied = Table(scratch), tied_ids(count, updates, count)
        for job, records, topics in (("Upsert of new keys", count, new), ("Scattered updates", updates, changed)):
            ours = ingest(table, topics, ALARM_UPSERT)
            rows.append(Row(job, records, ours, "Spark, upsert", spark(kafka, topics, scratch / "simple", "upsert"), 10, 10))
            theirs = spark(kafka, topics, scratch / "bucket", "upsert", *BUCKET_INDEX)
            rows.append(Row(job, records, ours, "Spark, bucket index", theirs))
            for peer in ("simple", "bucket"):
                check_equal(table, scratch / peer, tied if topics is changed else [])
        kafka.admin.delete_topics(new + changed)
    return rows
