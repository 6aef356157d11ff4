"""A service that keeps a sliding fit for each device, checkpoints it, and resumes after a kill.

    pip install paho-mqtt '.[prometheus]'
    python examples/mqtt_service.py devices.state --metrics-port 9464
    mosquitto_pub -q 1 -t sensors/pump-7 -m "{\\"time\\": $(date +%s), \\"x\\": 2.1, \\"y\\": 40.5}"

A message is acknowledged only once a checkpoint holds it, so after a kill the broker sends again
whatever the file lacks. The checkpoint also holds digests of the latest messages, so those that it
does have are not counted twice. docs/services.md lists what can still be lost.
"""

import argparse
import hashlib
import json
import logging
import signal
import time
from collections import Counter, OrderedDict
from contextlib import suppress

from paho.mqtt import client as mqtt
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

import fivesums
from fivesums import FiveSums, Keyed, Sliding

IN_FLIGHT = 20_000  # the broker may send this many messages beyond the last checkpoint
REMEMBERED = 3 * IN_FLIGHT
DAY = 86_400

log = logging.getLogger("mqtt_service")


class Fleet:
    """The windows, and all else that must be saved in one step with them."""

    def __init__(self, path, span):
        self.path = path
        self.forget_after = span + DAY
        self.devices = Keyed(Sliding(FiveSums(), span))
        meta = {"counts": {}, "heard": {}, "recent": []}
        with suppress(FileNotFoundError):
            saved, meta = fivesums.load(path, with_meta=True)
            self.devices.merge(saved)  # an error, if the span has changed
        self.counts = Counter({"accepted": 0, "malformed": 0, "repeated": 0} | meta["counts"])
        self.heard = meta["heard"]
        self.recent = OrderedDict.fromkeys(meta["recent"])

    def take(self, message):
        """Each message counts as accepted, malformed or repeated."""
        content = message.topic.encode() + b"\0" + message.payload
        digest = hashlib.blake2b(content, digest_size=12).digest()
        self.counts["repeated" if digest in self.recent else self.add(message)] += 1
        if message.qos:  # the others are never sent again
            self.recent[digest] = None
            self.recent.move_to_end(digest)
            if len(self.recent) > REMEMBERED:
                self.recent.popitem(last=False)

    def add(self, message):
        device = message.topic.partition("/")[2]
        try:
            reading = json.loads(message.payload)
            self.devices.update(device, reading["time"], reading["x"], reading["y"])
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            log.debug("malformed message from %r: %r", device, error)
            return "malformed"
        self.heard[device] = time.time()
        return "accepted"

    def save(self):
        # By our own clock, since a device's may be wrong.
        cutoff = time.time() - self.forget_after
        for device in [device for device, heard in self.heard.items() if heard < cutoff]:
            del self.heard[device], self.devices[device]
        meta = {"counts": dict(self.counts), "heard": self.heard, "recent": list(self.recent)}
        fivesums.save(self.devices, self.path, meta)


class Service:
    def __init__(self, fleet, options):
        self.fleet = fleet
        self.options = options
        self.unacknowledged = []
        self.has_news = False
        self.is_running = True
        self.client = mqtt.Client(
            mqtt.CallbackAPIVersion.VERSION2,
            options.client_id,
            protocol=mqtt.MQTTv5,
            manual_ack=True,
        )
        self.client.on_connect = self.on_connect
        self.client.on_subscribe = self.on_subscribe
        self.client.on_message = self.on_message

    def on_connect(self, client, userdata, flags, reason, properties):
        if reason.is_failure:
            log.error("the broker refuses the connection: %s", reason)
            return
        if self.fleet.counts.total() and not flags.session_present:
            log.warning("the broker has lost the session, and any messages that it held for us")
        no_retained = SubscribeOptions(qos=1, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND)
        client.subscribe(self.options.topic, options=no_retained)

    def on_subscribe(self, client, userdata, mid, reasons, properties):
        if reasons[0].is_failure:
            raise SystemExit(f"the broker refuses the topic {self.options.topic}: {reasons[0]}")
        log.info("subscribed to %s", self.options.topic)

    def on_message(self, client, userdata, message):
        self.fleet.take(message)
        self.has_news = True
        if message.qos:
            self.unacknowledged.append(message.mid)

    def checkpoint(self):
        """A failed write acknowledges nothing, so the broker keeps the messages."""
        try:
            self.fleet.save()
        except OSError as error:
            log.error("cannot checkpoint, and will try again: %s", error)
            return False
        self.has_news = False
        for number in self.unacknowledged:
            self.client.ack(number, qos=1)
        self.unacknowledged.clear()
        return True

    def serve_connection(self):
        session = Properties(PacketTypes.CONNECT)
        session.SessionExpiryInterval = 7 * DAY
        session.ReceiveMaximum = IN_FLIGHT
        self.client.connect(
            self.options.host, self.options.port, clean_start=False, properties=session
        )
        self.unacknowledged.clear()  # these were the last connection's, and will come again
        due, is_writable = 0, True
        while self.is_running and self.client.loop(timeout=0.05) == mqtt.MQTT_ERR_SUCCESS:
            is_filling = is_writable and len(self.unacknowledged) >= IN_FLIGHT // 2
            if self.has_news and (is_filling or time.monotonic() >= due):
                is_writable = self.checkpoint()
                due = time.monotonic() + self.options.interval
        self.checkpoint()
        self.client.disconnect()

    def run(self):
        while self.is_running:
            try:
                self.serve_connection()
            except OSError as error:
                log.warning("cannot reach the broker, and will try again: %s", error)
            if self.is_running:
                time.sleep(1)

    def stop(self, *signal_and_frame):
        self.is_running = False


def serve_metrics(devices, port):
    from prometheus_client import REGISTRY, start_http_server

    from fivesums.integrations.prometheus import Collector

    def fit_now(window):
        return window.total(now=time.time()).fit()

    fields = ["n", "slope", "rvalue", "skipped", "late", "early"]
    REGISTRY.register(Collector(devices, "device", fields, read=fit_now, labels="device"))
    start_http_server(port, addr="127.0.0.1")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("state", help="the checkpoint file")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=1883)
    parser.add_argument("--topic", default="sensors/#", help="what follows the first / is the key")
    parser.add_argument("--client-id", default="fivesums", help="names the broker's session")
    parser.add_argument("--span", type=float, default=600, help="the window, in seconds")
    parser.add_argument("--interval", type=float, default=1, help="seconds between checkpoints")
    parser.add_argument("--metrics-port", type=int, help="serve Prometheus metrics on loopback")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    try:
        fleet = Fleet(options.state, options.span)
    except fivesums.FiveSumsError as error:
        raise SystemExit(f"cannot start: {error}") from None
    if options.metrics_port:
        serve_metrics(fleet.devices, options.metrics_port)
    service = Service(fleet, options)
    signal.signal(signal.SIGTERM, service.stop)
    signal.signal(signal.SIGINT, service.stop)
    service.run()


if __name__ == "__main__":
    main()
