"""Reading a backlog from a broker, beside the broker's own client, which only prints it."""
import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from runs import RUNS, count_output, generate, time_run

sys.path.append(str(Path(__file__).parents[1] / "services"))
from brokers import Kafka, Mosquitto  # noqa: E402

MQTT_ROWS = 100_000
# The mock cluster keeps only about 5 MB of each partition.
KAFKA_ROWS, PARTITIONS = 1_000_000, 50
# By default kcat idles when its queue is full, and at the end. This lets it queue the whole topic.
NO_IDLING = ["-X", "fetch.wait.max.ms=10", "-X", "queued.min.messages=10000000",
             "-X", "queued.max.messages.kbytes=1000000"]


def report(name: str, rows: int, own: float, peer: str, theirs: float) -> None:
    print(f"{name:30}{rows:10,}{own:8.3f}s  {peer:14}{theirs:7.3f}s{own / theirs:8.2f}", flush=True)


def time_command(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def time_first_window(build: Path, config: Path, rows: int) -> float:
    start = time.perf_counter()
    with subprocess.Popen([build / "feedtop", "run", "-c", config, "--emit", "windows", "--key",
                           "none", "--window", f"{rows} rows"], stdout=subprocess.PIPE) as process:
        assert process.stdout and json.loads(process.stdout.readline())["rows"] == rows
        process.terminate()
    return time.perf_counter() - start


def time_mqtt(build: Path, folder: Path) -> None:
    lines = generate(build, f"json {MQTT_ROWS} 1000 10").read_bytes().splitlines(keepends=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        broker = Mosquitto(probe.getsockname()[1], folder)
    session = ["mosquitto_sub", *broker.flags, "-t", "plant", "-q", "1", "-c", "-i"]
    config = folder / "mqtt.yaml"
    config.write_text(f"feeds: {{plant: {{source: '{broker.address}/plant', client_id: own}}}}")
    own, theirs = [], []
    for _ in range(RUNS):
        with broker.running():
            for client in ("own", "theirs"):
                time_command(*session, client, "-E")
            # mosquitto_pub loses count of its messages past 65,535.
            for start in range(0, MQTT_ROWS, 50_000):
                subprocess.run(["mosquitto_pub", *broker.flags, "-t", "plant", "-q", "1", "-l"],
                               input=b"".join(lines[start:start + 50_000]), check=True)
            own.append(time_first_window(build, config, MQTT_ROWS))
            theirs.append(time_command(*session, "theirs", "-C", str(MQTT_ROWS)))
    report("MQTT, QoS 1", MQTT_ROWS, min(own), "mosquitto_sub", min(theirs))


def time_kafka(build: Path) -> None:
    lines = generate(build, f"json {KAFKA_ROWS} 1000 10").read_text().splitlines()
    with Kafka() as kafka:
        address = kafka.topic("plant", PARTITIONS)
        for partition in range(PARTITIONS):
            kafka.produce("plant", lines[partition::PARTITIONS], partition=partition)
        own = time_run(build, "--window", "1h", address)
        _, rows = count_output(build)
        if rows != KAFKA_ROWS:
            sys.exit(f"feedtop read {rows} rows of {KAFKA_ROWS}")
        kcat = ["kcat", "-q", "-C", "-e", "-b", kafka.brokers, "-t", "plant"]
        for name, command in (("kcat", kcat), ("kcat, tuned", kcat + NO_IDLING)):
            theirs = min(time_command(*command) for _ in range(RUNS))
            report(f"Kafka, {PARTITIONS} partitions", KAFKA_ROWS, own.seconds, name, theirs)


def time_brokers(build: Path) -> None:
    print(f"\n{'JSON messages':30}{'rows':>10}{'feedtop':>9}  {'beside':22}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        time_mqtt(build, Path(folder))
    time_kafka(build)
