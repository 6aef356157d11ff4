"""examples/mqtt_service.py as its own process, against a real mosquitto."""

import json
import random
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import fivesums as fs
from integrations.loopback import free_port, is_listening, scrape, wait_for

publish = pytest.importorskip("paho.mqtt.publish")

MOSQUITTO = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")
SERVICE = Path(__file__).parents[2] / "examples" / "mqtt_service.py"
pytestmark = pytest.mark.skipif(MOSQUITTO is None, reason="mosquitto is not installed")


class Site:
    """A broker, the service's files, and the windows that the service should end with."""

    def __init__(self, folder, cleanup):
        self.folder, self.cleanup = folder, cleanup
        self.port = free_port()
        self.state = folder / "state" / "devices.state"
        self.state.parent.mkdir()
        self.expected = fs.Keyed(fs.Sliding(fs.FiveSums(), 600))
        self.start_time = int(time.time()) - 1000
        self.sent = self.logs = 0
        self.start_broker()

    def spawn(self, *command):
        self.logs += 1
        self.log = self.folder / f"{self.logs}.log"
        with self.log.open("w") as log:
            process = self.cleanup.enter_context(subprocess.Popen(map(str, command), stderr=log))
        self.cleanup.callback(process.kill)
        return process

    def start_broker(self, queue=100_000):
        settings = self.folder / "mosquitto.conf"
        settings.write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\n"
            f"max_queued_messages {queue}\nset_tcp_nodelay true\n"
        )
        self.broker = self.spawn(MOSQUITTO, "-c", settings)
        wait_for(lambda: is_listening(self.port))

    def start_service(self, *options, interval=0.02):
        command = [SERVICE, self.state, "--port", self.port, "--interval", interval, *options]
        service = self.spawn(sys.executable, *command)
        wait_for(lambda: "subscribed" in self.log.read_text() or service.poll() is not None)
        return service

    def publish(self, messages):
        publish.multiple([(*each, 1) for each in messages], "127.0.0.1", self.port)

    def readings(self, count):
        messages = []
        for i in range(self.sent, self.sent + count):
            device, reading = f"pump/{i % 7}", (self.start_time + i / 4, i * 0.1, i * i % 101)
            self.expected.update(device, *reading)
            payload = json.dumps(dict(zip(["time", "x", "y"], reading, strict=True)))
            messages.append((f"sensors/{device}", payload))
        self.sent += count
        return messages

    def counts(self):
        return fs.load(self.state, with_meta=True)[1]["counts"] if self.state.exists() else {}

    def check(self):
        """Sends a last reading, so that everything before it has been dealt with."""
        self.publish(self.readings(1))
        wait_for(lambda: self.counts().get("accepted", 0) >= self.sent)
        assert fs.load(self.state) == self.expected
        assert self.counts()["accepted"] == self.sent


@pytest.fixture
def site(tmp_path):
    with ExitStack() as cleanup:
        yield Site(tmp_path, cleanup)


def kill(process):
    process.kill()
    process.wait()


def test_every_reading_counts_once_through_kills(site):
    rng = random.Random(1)
    for _ in range(8):
        service = site.start_service()
        site.publish(site.readings(300))
        time.sleep(rng.uniform(0, 0.02))
        kill(service)
        site.publish(site.readings(100))
    site.start_service()
    site.check()
    assert site.expected.expired > 0


def test_readings_that_no_checkpoint_holds_come_again(site):
    service = site.start_service(interval=1000)
    site.publish(site.readings(1500))
    kill(service)
    assert site.counts().get("accepted", 0) < 1500
    site.start_service()
    site.check()


def test_waiting_for_a_checkpoint_does_not_overflow_the_brokers_usual_queue(site):
    kill(site.broker)
    site.start_broker(queue=1000)
    for _ in range(2):  # a new session, then a resumed one
        service = site.start_service(interval=2)
        site.publish(site.readings(3000))
        site.check()
        kill(service)


def test_a_reading_sent_again_after_a_restart_counts_once(site):
    service = site.start_service()
    messages = site.readings(50)
    site.publish(messages)
    site.check()
    kill(service)
    site.start_service()
    site.publish(messages)
    site.check()
    assert site.counts()["repeated"] >= 50


def test_a_malformed_message_is_counted_and_never_fatal(site):
    payloads = [
        *(b"", b"\xff\xfe\x00", "{", "[]", "null", "7", '"text"', "[" * 100_000),
        '{"time": 1, "x": 2}',
        '{"time": 1, "x": "2", "y": 3}',
        '{"time": 1, "x": [2], "y": {}}',
        '{"time": "noon", "x": 2, "y": 3}',
        '{"time": 1700000000000, "x": 2, "y": 3}',
        '{"time": 1%s, "x": 2, "y": 3}' % ("0" * 400),
        '{"time": 1, "x": 1%s, "y": 3}' % ("0" * 2000),
    ]
    site.start_service()
    site.publish([("sensors/broken", payload) for payload in payloads])
    site.check()
    assert site.counts()["malformed"] == len(payloads)


def test_a_failed_checkpoint_acknowledges_nothing(site):
    service = site.start_service()
    site.state.parent.rmdir()
    site.publish(site.readings(50))
    wait_for(lambda: site.log.read_text().count("cannot checkpoint") >= 3)
    kill(service)
    site.state.parent.mkdir()
    site.start_service()
    site.check()


def test_the_service_outlives_its_broker_and_stops_cleanly(site):
    service = site.start_service()
    log = site.log
    site.check()
    kill(site.broker)
    site.start_broker()
    wait_for(lambda: log.read_text().count("subscribed") == 2)
    assert "lost the session" in log.read_text()
    site.check()
    service.terminate()
    assert service.wait(60) == 0


def test_a_checkpoint_that_does_not_fit_is_left_alone(site):
    service = site.start_service()
    site.check()
    kill(service)
    assert site.start_service("--span", 5).wait(60) == 1
    assert "settings must be the same" in site.log.read_text()
    assert fs.load(site.state) == site.expected


def test_a_device_unheard_for_long_is_forgotten(site):
    old = site.expected.copy()
    old.update("gone", 0, 1, 2)
    fs.save(old, site.state, {"counts": {}, "heard": {"gone": 0}, "recent": []})
    site.start_service()
    site.check()


def test_the_windows_can_be_scraped(site):
    pytest.importorskip("prometheus_client")
    port = free_port()
    site.start_service("--metrics-port", port)
    site.start_time = int(time.time())
    site.publish(site.readings(70))
    site.check()
    slope = site.expected["pump/3"].total().fit().slope
    assert scrape(port)["device_slope", ("device", "pump/3")] == slope
