"""500 IngestJobs. Their pods are never scheduled."""

import json
import re
import time

from support.cluster import idle_job, run
from support.worker import memory_mib, secret, wait_until

JOBS = 500


def writes():
    """How many writes the API server has seen to what the controller makes, other than to their statuses."""
    ours = r'resource="ingestjobs"|resource="(configmaps|deployments|jobs)".*subresource=""'
    samples = re.findall(r"^apiserver_request_total(.*) (.*)$", run("kubectl", "get", "--raw=/metrics"), re.MULTILINE)
    return sum(float(count) for labels, count in samples if re.search(ours, labels) and not re.search("GET|LIST|WATCH", labels))


def create(space, objects):
    space.kubectl("create", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": list(objects)}))


def test_500_jobs_start_in_little_memory_and_then_cause_no_write(local_controller, space):
    create(space, (idle_job(f"job-{n}", [f"topic-{n}-{t}" for t in range(10)]) for n in range(JOBS)))
    started = time.monotonic()
    controller = local_controller()

    def counted(plural):
        time.sleep(0.5)
        return space.get(plural, limit=1)["metadata"].get("remainingItemCount", 0) + 1

    wait_until(lambda: counted("deployments") == JOBS)
    seconds = time.monotonic() - started
    wait_until(lambda: time.sleep(3) or controller.metrics().count('phase="Pending"') == JOBS, timeout=400)
    before = memory_mib(controller.process.pid)

    padding = {"padding": "x" * 200_000}
    create(space, (secret(f"secret-{n}", **padding) for n in range(100)))
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "data": padding}
    create(space, (config_map | {"metadata": {"name": f"map-{n}"}} for n in range(100)))
    settled = writes()
    time.sleep(20)
    after = memory_mib(controller.process.pid)
    controller.stop()
    successor = local_controller()
    wait_until(lambda: time.sleep(3) or successor.metrics().count('phase="Pending"') == JOBS)
    time.sleep(10)
    print(f"\nDeployments after {seconds:.1f} s; peak {before:.1f} MiB, {after:.1f} with 40 MB of others' objects, "
          f"{memory_mib(successor.process.pid):.1f} after a restart")
    assert writes() == settled
    assert after - before < 2
    assert max(after, memory_mib(successor.process.pid)) < 50
