"""Kafka into Kafka, beside Flink and Kafka Streams."""

from collections import Counter
from pathlib import Path
from typing import Any

from costs import PEERS, Cost, Row, floor_seconds, run_millrace, run_peer
from ingest_wide import Cases, fill, shuffled, small
from support.services import running
from support.topics import Kafka
from support.worker import resource, unique

KEY = ["projectId", "meterCode", "alarmType", "id", "alarmRuleId"]
PARTITIONS = 6


def rekey_job(kafka: Kafka, topics: list[str], key: list[str], target: str) -> dict[str, Any]:
    sink: dict[str, Any] = {"topic": target, "partitioner": "JavaHashCode"} | ({"key": {"fieldPaths": key}} if key else {})
    spec = {"source": {"kafka": {"bootstrapServers": [kafka.brokers]}, "topics": topics}, "sink": {"kafka": sink}}
    return dict(resource("IngestJob", unique("rekey"), spec))


def rekey(kafka: Kafka, scratch: Path, topics: list[str], key: list[str]) -> tuple[Cost, str]:
    """Returns our costs, and the topic written."""
    target = kafka.create(PARTITIONS)
    return run_millrace(scratch, [rekey_job(kafka, topics, key, target)], "--until-caught-up")[0], target


def digest(kafka: Kafka, topic: str) -> Counter[int]:
    """For each partition, a sum over its keys and values that their order does not change."""
    sums: Counter[int] = Counter()
    for message in kafka.stream(topic):
        sums[message.partition()] += hash((message.key(), message.value()))
    return sums


def run(scratch: Path, scale: float) -> list[Row]:
    count, rows = int(4_000_000 * scale), []
    with running("kafka", 19092) as brokers:
        kafka = Kafka(brokers)
        topics = fill(kafka, 0, count)
        ours, target = rekey(kafka, scratch, topics, KEY)
        expected = digest(kafka, target)
        floor = floor_seconds("copy", brokers, target, *topics)
        for peer, name, cpu, memory in (("flink", "Flink", 3, 6), ("streams", "Kafka Streams", None, None)):
            output = unique(peer)
            figures = run_peer([PEERS / "jvm.sh", peer, "--brokers", brokers, "--topics", ",".join(topics), "--to", output])
            if digest(kafka, output) != expected:
                raise RuntimeError(f"topic {target} differs from {name}'s {output}")
            theirs = Cost(figures["cpuSecondsAfterStartup"], figures["wallSeconds"], figures["peakRssMiB"])
            rows.append(Row("Re-key", count, ours, name, theirs, cpu, memory, floor_seconds=floor))
            kafka.delete(output)
        for topic in (*topics, target):
            kafka.delete(topic)
    return rows


def wide(scratch: Path, scale: float) -> list[Row]:
    count, rows = int(1_000_000 * scale), []
    large = (f'{{"id":{n},"parts":[{",".join(small(1000, seed=n % 20))}]}}' for n in range(count // 500))
    cases = [
        ("100-byte messages", count, small(count), 1, ["id"]),
        ("100 KB messages", count // 500, large, 1, ["id"]),
        ("nested, shuffled fields", count // 2, shuffled(count // 2), 1, [f"body.alarm.{field}" for field in KEY]),
        ("key kept", count, small(count), 1, []),
        ("1,000 topics", count, small(count), 1000, ["id"]),
    ]
    with running("kafka", 19092) as brokers:
        kafka = Kafka(brokers)
        for name, records, messages, topic_count, key in cases:
            topics = Cases(kafka, scratch).send(messages, topic_count)
            cost, target = rekey(kafka, scratch, topics, key)
            rows.append(Row(f"Re-key: {name}", records, cost))
            for deleted in kafka.admin.delete_topics([*topics, target]).values():
                deleted.result()
    return rows
