"""Every row once, and no staging table left, whatever fails."""

import re
from contextlib import ExitStack
from urllib.parse import unquote

import pytest
from support.exports import failure, in_order, sliced, spark_slice, write_parquet
from support.proxy import ALWAYS, Certificate, Hold, HttpProxy, cut_request, hang_up, lose_reply, respond
from support.worker import secret, wait_until

EVERY_SERVER = pytest.mark.parametrize("on", ["current", "old", "replicated"])
BOTH_MODES = pytest.mark.parametrize("mode", ["Append", "ReplacePartitions"])
ROWS = [[key, f"row {key}", key % 2] for key in range(600)]
PUBLISH = r"ALTER TABLE \S+`t` "


@pytest.fixture
def on():
    return "old"


@pytest.fixture
def target(create, source, on):
    for day in range(2):
        keys, notes, _ = zip(*ROWS[day::2], strict=True)
        write_parquet(source / f"day={day}/part", {"id": keys, "note": notes}, row_group_size=100)
    return create("id Int64, note String, day UInt8", "PARTITION BY day ORDER BY id", on=on, shards=2)


@pytest.fixture
def proxies(target):
    with ExitStack() as stack:
        yield [stack.enter_context(HttpProxy(url)) for url in target.urls]


def through(proxies):
    return [proxy.url for proxy in proxies]


def statement(pattern):
    return lambda request: re.search(pattern, unquote(request.target) + request.body[:3000].decode("latin-1"))


def assert_exported(target, rows=ROWS):
    assert target.shards() == sliced(rows, 2)
    assert target.staging_tables() == []


@EVERY_SERVER
@BOTH_MODES
def test_kills_at_every_step(start, target, source, mode):
    if mode == "ReplacePartitions":
        target.everywhere("INSERT INTO $db.t VALUES (-1, 'stale', 0), (-2, 'stale', 1)")
    documents = target.export(source, mode=mode, run="first")
    for step in ["planned", "block", "staged", "sealed", "claimed", "collected", "intent", "altered", "altered", "done"]:
        start(documents, crash=f"export.{step}:kill:1").wait_killed()
    status = start(documents).finish()
    assert_exported(target)
    assert [shard["rows"] for shard in status["shards"]] == list(map(len, sliced(ROWS, 2)))
    assert (status["progress"], status["rowsRead"], status["rowsWritten"]) == ("100%", 600, 600)


@EVERY_SERVER
def test_more_partitions_than_one_statement_covers(start, create, source, on):
    target = create("id Int64, day UInt8", "PARTITION BY day ORDER BY id", on=on, shards=2)
    rows = [[key, key % 130] for key in range(400)]
    write_parquet(source / "part", {"id": [key for key, _ in rows], "day": [day for _, day in rows]})
    documents = target.export(source, run="first")
    start(documents, crash="export.intent:kill:5").wait_killed()
    start(documents, crash="export.altered:kill:5").wait_killed()
    start(documents).finish()
    assert_exported(target, rows)


@EVERY_SERVER
def test_deleted_and_applied_again_in_each_phase(start, target, source):
    for step in ["block", "sealed", "collected", "intent", "altered"]:
        start(target.export(source, run=f"killed-when-{step}"), crash=f"export.{step}:kill:1").wait_killed()
    start(target.export(source, run="whole")).finish()
    assert start(target.export(source, run="again")).finish()["rowsWritten"] == 0
    assert_exported(target)


@EVERY_SERVER
@BOTH_MODES
def test_a_lost_reply_to_each_kind_of_statement(start, target, source, proxies, mode):
    kinds = [
        "CREATE TABLE IF NOT EXISTS",
        "millrace_manifests` FORMAT",
        "INSERT INTO .*ledger",
        "CREATE TABLE .*staging",
        "FORMAT Native",
        "ALTER TABLE [^ ]*staging",
        "INSERT INTO .*ledger.*intent",
        PUBLISH,
        "RENAME",
        "DROP TABLE",
    ]
    faults = {kind: proxies[0].inject(lose_reply, when=statement(kind)) for kind in kinds}
    # As in a pod that is started again, which spares the pauses between many attempts.
    documents = target.export(source, through(proxies), mode=mode, retry={"attempts": 2}, run="first")
    assert any(start(documents).process.wait(120) == 0 for _ in kinds)
    assert [kind for kind, fault in faults.items() if not fault.hits] == []
    assert_exported(target)


@EVERY_SERVER
def test_an_insert_cut_mid_body_is_not_resent(start, target, source, proxies):
    cut = proxies[1].inject(cut_request(0.7), when=statement("FORMAT Native"))
    start(target.export(source, through(proxies), batchRows=10)).finish()
    inserts = [path for _, path in proxies[1].requests if "Native" in path]
    assert (cut.hits, len(inserts), len(set(inserts))) == (1, 2, 2)
    assert_exported(target)


@pytest.mark.parametrize("code", [209, 210, 252])
def test_a_passing_error_starts_a_new_attempt(start, target, source, proxies, code):
    refusal = respond(500, f"Code: {code}. DB::Exception: injected", after_forwarding=True)
    fault = proxies[0].inject(refusal, when=statement("FORMAT Native"))
    start(target.export(source, through(proxies))).finish()
    assert fault.hits == 1
    assert_exported(target)


def test_gives_up_after_its_attempts(start, target, source, proxies):
    fault = proxies[0].inject(respond(500, "Code: 252. Too many parts"), when=statement("FORMAT Native"), times=ALWAYS)
    assert "Too many parts" in failure(start(target.export(source, through(proxies), retry={"attempts": 2})), "ClickHouseError")
    assert fault.hits == 2
    assert_exported(target, [])


@EVERY_SERVER
@pytest.mark.parametrize("step", ["staged", "collected", "intent"])
def test_a_frozen_pod_that_wakes(start, target, source, step):
    documents = target.export(source, run="first")
    zombie = start(documents, crash=f"export.{step}:freeze:1")
    zombie.wait_frozen()
    start(documents).finish()
    zombie.wake()
    zombie.finish()
    assert_exported(target)


@EVERY_SERVER
@BOTH_MODES
def test_a_publish_held_until_a_successor_has_finished(start, target, source, proxies, mode):
    hold = Hold()
    proxies[1].inject(hold, when=statement(PUBLISH))
    first = start(target.export(source, through(proxies), mode=mode))
    hold.wait()
    first.kill()
    # The successor dies before it cleans up, so only the fence stands in the way.
    start(target.export(source, mode=mode, run="second"), crash="export.collected:kill:1").wait_killed()
    hold.release()
    assert target.shards()[1] == []
    start(target.export(source, mode=mode, run="third")).finish()
    assert_exported(target)


@EVERY_SERVER
@pytest.mark.parametrize("fault", [lose_reply, hang_up])
def test_a_doubtful_publish_beside_another_inserter(start, target, source, proxies, fault):
    twins = [row for row in ROWS if row[2] == 0 and spark_slice(row[0], 2) == 0]
    others = [[key, note.upper(), day] for key, note, day in twins]

    def insert_and_fail(exchange):
        target.sql("INSERT INTO $db.t VALUES " + ", ".join(str(tuple(row)) for row in others))
        fault(exchange)

    proxies[0].inject(insert_and_fail, when=statement(PUBLISH))
    start(target.export(source, through(proxies))).finish()
    assert_exported(target, ROWS + others)


@pytest.mark.parametrize("on", ["current"])
@pytest.mark.parametrize("outcome", ["Published", "NotPublished"])
def test_an_unknown_outcome_waits_for_a_verdict(start, create, source, on, outcome):
    target = create("id Int64", "ORDER BY id SETTINGS old_parts_lifetime = 0", on=on)
    write_parquet(source / "part", {"id": [1, 2]})
    start(target.export(source), crash=f"export.{'altered' if outcome == 'Published' else 'intent'}:kill:1").wait_killed()
    target.sql("INSERT INTO $db.t VALUES (3)")
    target.sql("OPTIMIZE TABLE $db.t FINAL")
    target.sql("DETACH TABLE $db.t SYNC")
    target.sql("ATTACH TABLE $db.t")
    wait_until(lambda: target.sql("SELECT count() FROM system.parts WHERE database = '$db' AND table = 't'") == "1\n")

    assert "partition all was attached on shard 0" in failure(start(target.export(source)), "OutcomeUnknown")
    assert target.staging_tables() != []
    start(target.export(source, resolve=[{"shard": 0, "partition": "all", "outcome": outcome}])).finish()
    assert (target.rows(), target.staging_tables()) == ([[1], [2], [3]], [])


def test_pods_share_the_units_and_the_last_publishes(start, target, source):
    documents = target.export(source, parallelism=2, run="first")
    status = start(documents, "--index", 1).finish()
    assert (status["rowsWritten"], target.rows()) == (300, [])
    twins = [start(documents, "--index", 0) for _ in range(2)]
    assert [twin.finish()["rowsWritten"] for twin in twins] == [600, 600]
    start(target.export(source, run="later")).finish()
    assert_exported(target)


def test_a_pod_that_plans_again_does_the_work_of_those_that_ended(start, target, source):
    documents = target.export(source, parallelism=2, run="first")
    start(documents, "--index", 1).finish()
    write_parquet(source / "day=1/part", {"id": [1], "note": ["new"]})
    start(documents, "--index", 0).finish()
    assert_exported(target, [*ROWS[::2], [1, "new", 1]])


def test_a_file_rewritten_during_the_run(start, target, source):
    worker = start(target.export(source), crash="export.sealed:freeze:1")
    worker.wait_frozen()
    write_parquet(source / "day=1/part", {"id": [1], "note": ["new"]})
    worker.wake()
    assert "day=1/part" in failure(worker, "SourceChanged")
    assert target.rows() == []
    start(target.export(source)).finish()
    assert_exported(target, [*ROWS[::2], [1, "new", 1]])


def test_a_target_emptied_after_a_partial_publish(start, target, source):
    start(target.export(source), crash="export.intent:kill:2").wait_killed()
    target.everywhere("TRUNCATE TABLE $db.t")
    start(target.export(source)).finish()
    assert_exported(target)


def test_waits_for_a_server_that_is_away(start, target, source, proxies):
    worker = start(target.export(source, through(proxies), retry={"attempts": 2}), crash="export.intent:freeze:1")
    worker.wait_frozen()
    proxies[1].down()
    worker.wake()
    wait_until(lambda: worker.log.count("trying again") >= 3 or worker.process.poll() is not None)
    proxies[1].up()
    worker.finish()
    assert_exported(target)


@EVERY_SERVER
def test_identical_files_both_count(start, create, source, on):
    target = create("id Int64", "ORDER BY id", on=on)
    for name in "ab":
        write_parquet(source / name, {"id": [1, 2]})
    for index in range(2):
        start(target.export(source, parallelism=2, run="first"), "--index", index).finish()
    assert target.rows() == in_order([[1], [2]] * 2)


def test_parts_that_a_replicated_table_skips_are_reported(start, create, source):
    target = create("id Int64", "ORDER BY id", on="replicated")
    write_parquet(source / "a", {"id": [1, 2]})
    start(target.export(source)).finish()
    write_parquet(source / "b", {"id": [1, 2]})
    failure(start(target.export(source)), "PartsDeduplicated")


def test_https_with_a_private_authority(start, create, source, tmp_path):
    target = create("id Int64")
    write_parquet(source / "a", {"id": [1, 2]})
    certificate = Certificate(tmp_path)
    with HttpProxy(target.urls[0], tls=certificate) as proxy:
        start(target.export(source, [proxy.url])).finish(1)
        documents = target.export(source, [proxy.url], sink={"tls": {"caSecretRef": {"name": "ca", "key": "pem"}}})
        start([secret("ca", pem=certificate.pem), *documents]).finish()
    assert target.rows() == [[1], [2]]
