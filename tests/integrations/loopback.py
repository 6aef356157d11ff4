"""Helpers for servers that the tests start on loopback."""

import socket
import time
from urllib.request import ProxyHandler, build_opener


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


def scrape(port):
    """Each sample's value, by its name and then its labels as (name, value) pairs."""
    from prometheus_client.parser import text_string_to_metric_families

    with build_opener(ProxyHandler({})).open(
        f"http://127.0.0.1:{port}/metrics", timeout=60
    ) as page:
        families = text_string_to_metric_families(page.read().decode())
    samples = [sample for family in families for sample in family.samples]
    values = {(each.name, *sorted(each.labels.items())): each.value for each in samples}
    assert len(values) == len(samples), "Prometheus would drop the samples that share labels"
    return values
