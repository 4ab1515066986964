"""Kafka into Hudi, on inputs unlike the headline benchmark's."""

import json
import random
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import alarms
from costs import Cost, Row, run_millrace
from support.services import running
from support.tables import HdfsTable, S3Table, Table
from support.topics import Kafka
from support.worker import unique

Settings = dict[str, Any]

ALARM_TYPES = {
    "string": "id alarmRuleId meterCode projectId",
    "timestamp": "beginTime endTime acquisitionTime createTime updateTime",
    "decimal(18,5)": "ruleValue firstValue alarmValue",
    "int": "alarmType createUser updateUser reasonTag makeUp",
}
ALARM_FIELDS = [{"name": name, "type": kind} for kind, names in ALARM_TYPES.items() for name in names.split()]
ALARM_UPSERT: Settings = {"recordKey": ["id"], "orderingField": "updateTime", "partitionBy": [{"field": "projectId"}]}
ALARM_INSERT = ALARM_UPSERT | {"operation": "Insert"}
SMALL_FIELDS = [{"name": "id", "type": "string"}, {"name": "site", "type": "int"}, {"name": "value", "type": "double"},
                {"name": "time", "type": "long"}]


def fill(kafka: Kafka, first: int, count: int, keys: int = 0) -> list[str]:
    topics = [unique("alarms") for _ in range(3)]
    alarms.produce(alarms.alarms(first, count, keys, seed=1), kafka.brokers, topics, 4, "lz4")
    return topics


def small(count: int, seed: int = 1) -> Iterator[str]:
    """About 100 bytes each, with a random UUID for a key. The same seed gives the same keys."""
    chance = random.Random(seed)
    for n in range(count):
        key = uuid.UUID(int=chance.getrandbits(128))
        yield f'{{"id":"{key}","site":{key.int % 1000},"value":{chance.random() * 100:.3f},"time":{1662000000000 + n}}}'


def shuffled(count: int) -> Iterator[str]:
    """Alarms with their fields in any order, inside an envelope."""
    chance = random.Random(1)
    for alarm in alarms.alarms(0, count, 0, seed=1):
        members = alarm[1:-1].split(",")
        chance.shuffle(members)
        yield f'{{"meta":{{"via":["a","b"]}},"body":{{"alarm":{{{",".join(members)}}}}}}}'


class Cases:
    def __init__(self, kafka: Kafka, scratch: Path) -> None:
        self.kafka, self.scratch = kafka, scratch
        self.rows: list[Row] = []

    def send(self, messages: Iterable[str], topics: int = 1) -> list[str]:
        names = [self.kafka.create(4 if topics == 1 else 1) for _ in range(topics)]
        producer = self.kafka.producer(compression_type="lz4", linger_ms=100)
        for n, message in enumerate(messages):
            producer.produce(names[n % topics], message, partition=n % 4 if topics == 1 else 0)
            if n % 50_000 == 0 or len(message) > 10_000 and n % 500 == 0:
                producer.flush()
        producer.flush()
        return names

    def time(self, name: str, records: int, topics: list[str], fields: list[dict[str, str]], settings: Settings,
             table: Table | None = None, replicas: int = 1, commit: Settings | None = None) -> Table:
        """With several replicas, CPU is their sum and memory is the largest one's."""
        table = table or Table(self.scratch)
        job = table.job(self.kafka, topics, fields, settings, timeZone="UTC", commit=commit or {}, replicas=replicas)

        def run_replica(index: int) -> tuple[Cost, Any]:
            folder = self.scratch / str(index)
            folder.mkdir(exist_ok=True)
            return run_millrace(folder, job, "--until-caught-up", "--index", index)

        with ThreadPoolExecutor(replicas) as pool:
            costs, statuses = zip(*pool.map(run_replica, range(replicas)), strict=True)
        if statuses[0]["recordsWritten"] != records:
            raise RuntimeError(f"{name}: {statuses[0]}")
        cost = Cost(sum(each.cpu_seconds for each in costs), costs[0].wall_seconds, max(each.peak_mib for each in costs))
        self.rows.append(Row(name, records, cost))
        return table


def alarm_cases(cases: Cases, count: int) -> None:
    topics, tenth = fill(cases.kafka, 0, count), fill(cases.kafka, 0, count // 10)
    for operation, settings in (("Insert", ALARM_INSERT), ("Upsert", ALARM_UPSERT)):
        cases.time(f"{operation}, alarms, a tenth", count // 10, tenth, ALARM_FIELDS, settings)
        cases.time(f"{operation}, alarms", count, topics, ALARM_FIELDS, settings)
        cases.time(f"{operation}, alarms, 4 replicas", count, topics, ALARM_FIELDS, settings, replicas=4)
        for name, replicas in (("4 commits", 1), ("4 commits, 4 replicas", 4)):
            cases.time(f"{operation}, alarms, {name}", count, topics, ALARM_FIELDS, settings, None, replicas,
                       {"maxRecords": count // 4})
        for store, port, kind in (("S3", 19000, S3Table), ("HDFS", 19820, HdfsTable)):
            with running(store.lower(), port) as address:
                table = kind(cases.scratch, f"http://{address}" if kind is S3Table else address)
                cases.time(f"{operation}, alarms, {store}", count, topics, ALARM_FIELDS, settings, table)
    count //= 4
    nested = [field | {"fieldPath": f"body.alarm.{field['name']}"} for field in ALARM_FIELDS]
    cases.time("Insert, nested and shuffled fields", count, cases.send(shuffled(count)), nested, ALARM_INSERT)
    topics = cases.send(alarms.alarms(0, count, 0, seed=1), topics=1000)
    cases.time("Insert, 1,000 topics", count, topics, ALARM_FIELDS, ALARM_INSERT)
    cases.kafka.admin.delete_topics(topics)


def shape_cases(cases: Cases, count: int) -> None:
    topics, by_site = cases.send(small(count)), {"partitionBy": [{"field": "site"}]}
    cases.time("Insert, 100-byte messages", count, topics, SMALL_FIELDS, {})
    cases.time("Insert, 1,000 table partitions", count, topics, SMALL_FIELDS, by_site)
    cases.time("Upsert, 1,000 table partitions", count, topics, SMALL_FIELDS, by_site | {"recordKey": ["id"]})
    cases.time("Upsert, random UUID keys", count, topics, SMALL_FIELDS, {"recordKey": ["id"]})
    chance = random.Random(1)
    topics = cases.send(json.dumps({"id": chance.randbytes(50_000).hex()}) for _ in range(count // 400))
    cases.time("Insert, 100 KB messages", count // 400, topics, SMALL_FIELDS, {})
    fields = [{"name": f"column{n}", "type": ("long", "double", "string")[n % 3]} for n in range(300)]
    topics = cases.send(json.dumps({f"column{n}": (row * n, row % 997 / 8, f"v{row % (n + 1)}")[n % 3] for n in range(300)})
                        for row in range(count // 20))
    cases.time("Insert, 300 columns", count // 20, topics, fields, {})


def large_table_cases(cases: Cases, count: int) -> None:
    """Ten times the other cases' rows in one partition, with keys that no range can prune."""
    keyed = {"recordKey": ["id"]}
    table = cases.time("Upsert, random UUID keys, ten times", count, cases.send(small(count)), SMALL_FIELDS, keyed)
    cases.time("Then 1,000 new keys", 1000, cases.send(small(1000, seed=2)), SMALL_FIELDS, keyed, table)
    scattered = (message for n, message in enumerate(small(count)) if n % (count // 1000) == 0)
    cases.time("Then 1,000 scattered updates", 1000, cases.send(scattered), SMALL_FIELDS, keyed, table)


def wide(scratch: Path, scale: float) -> list[Row]:
    count = int(2_000_000 * scale)
    with running("kafka", 19092) as brokers:
        cases = Cases(Kafka(brokers), scratch)
        alarm_cases(cases, count)
        shape_cases(cases, count)
        large_table_cases(cases, count * 10)
    return cases.rows
