"""Brokers on loopback: librdkafka's mock cluster, which speaks Kafka's protocol, and Mosquitto."""
import contextlib
import ctypes
import re
import subprocess
from pathlib import Path
from typing import Iterable, Iterator

PATIENCE = 60


class Place(ctypes.Structure):
    _fields_ = [("topic", ctypes.c_char_p), ("partition", ctypes.c_int32),
                ("offset", ctypes.c_int64)]


class Kafka:
    """A cluster inside this process. It keeps about 5 MB of each partition."""

    def __init__(self, brokers: int = 1) -> None:
        self.library = library = ctypes.CDLL("librdkafka.so.1")
        for maker in (library.rd_kafka_conf_new, library.rd_kafka_new,
                      library.rd_kafka_mock_cluster_new):
            maker.restype = ctypes.c_void_p
        library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
        conf = ctypes.c_void_p(library.rd_kafka_conf_new())
        library.rd_kafka_conf_set_log_cb(conf, None)
        self.client = ctypes.c_void_p(library.rd_kafka_new(0, conf, None, ctypes.c_size_t(0)))
        self.cluster = ctypes.c_void_p(library.rd_kafka_mock_cluster_new(self.client, brokers))
        self.brokers: str = library.rd_kafka_mock_cluster_bootstraps(self.cluster).decode()

    def __enter__(self) -> "Kafka":
        return self

    def __exit__(self, *_: object) -> None:
        self.library.rd_kafka_mock_cluster_destroy(self.cluster)
        self.library.rd_kafka_destroy(self.client)

    def call(self, name: str, *arguments: int | str) -> None:
        """Calls rd_kafka_mock_NAME, such as broker_set_down or partition_set_leader."""
        values = [value.encode() if isinstance(value, str) else value for value in arguments]
        assert getattr(self.library, "rd_kafka_mock_" + name)(self.cluster, *values) == 0

    def topic(self, name: str, partitions: int = 1) -> str:
        """Makes it, and returns its address."""
        self.call("topic_create", name, partitions, 1)
        return f"kafka://{self.brokers}/{name}"

    def kcat(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        return subprocess.run(["kcat", "-q", "-b", self.brokers, *arguments], input=stdin,
                              stdout=subprocess.PIPE, check=True,
                              timeout=PATIENCE).stdout.decode().splitlines()

    def produce(self, topic: str, messages: Iterable[str], *flags: str, partition: int = 0) -> None:
        self.kcat("-P", "-t", topic, "-p", str(partition), "-D", "\x1e", *flags,
                  stdin="".join(message + "\x1e" for message in messages).encode())

    def consume(self, topic: str, pattern: str = "%s") -> list[str]:
        return self.kcat("-C", "-e", "-t", topic, "-X", "fetch.wait.max.ms=20",
                         "-f", pattern + "\n")

    def committed(self, group: str, topic: str, partitions: int) -> list[int]:
        """Asks the cluster, as a client that does not join the group."""
        library, nothing = self.library, ctypes.c_size_t(0)
        library.rd_kafka_topic_partition_list_new.restype = ctypes.c_void_p
        library.rd_kafka_topic_partition_list_add.restype = ctypes.POINTER(Place)
        conf = ctypes.c_void_p(library.rd_kafka_conf_new())
        for name, value in (("bootstrap.servers", self.brokers), ("group.id", group)):
            library.rd_kafka_conf_set(conf, name.encode(), value.encode(), None, nothing)
        client = ctypes.c_void_p(library.rd_kafka_new(1, conf, None, nothing))
        asked = ctypes.c_void_p(library.rd_kafka_topic_partition_list_new(partitions))
        places = [library.rd_kafka_topic_partition_list_add(asked, topic.encode(), partition)
                  for partition in range(partitions)]
        assert library.rd_kafka_committed(client, asked, 1000 * PATIENCE) == 0
        offsets = [int(place.contents.offset) for place in places]
        library.rd_kafka_topic_partition_list_destroy(asked)
        library.rd_kafka_destroy(client)
        return offsets


class Mosquitto:
    """`settings` are more lines for its config, and `login` the flags that its clients need."""

    def __init__(self, port: int, folder: Path, *settings: str, login: Iterable[str] = ()) -> None:
        self.port, self.config, self.log = port, folder / "mosquitto.conf", folder / "mosquitto.log"
        self.flags = ["-h", "127.0.0.1", "-p", str(port), *login]
        self.address = f"mqtt://127.0.0.1:{port}"
        self.config.write_text("\n".join([
            f"listener {port} 127.0.0.1", "user root", "max_queued_messages 0",
            "log_type subscribe", "log_dest stderr",
            *(settings or ["allow_anonymous true"]), ""]))

    @contextlib.contextmanager
    def running(self) -> Iterator["Mosquitto"]:
        with self.log.open("w") as log, \
                subprocess.Popen(["/usr/sbin/mosquitto", "-c", self.config], stderr=log) as process:
            try:
                while subprocess.run(["mosquitto_pub", *self.flags, "-t", "$ready", "-n"],
                                     stderr=subprocess.DEVNULL, timeout=PATIENCE).returncode:
                    assert process.poll() is None, "mosquitto ended"
                yield self
            finally:
                process.terminate()

    def subscriptions(self) -> int:
        """How many it has granted since it was started."""
        return len(re.findall(r"^\d+: \S+ [012] ", self.log.read_text(), re.MULTILINE))

    def publish(self, topic: str, payload: str | bytes, *flags: str) -> None:
        subprocess.run(["mosquitto_pub", *self.flags, "-q", "1", "-t", topic, "-s", *flags],
                       input=payload.encode() if isinstance(payload, str) else payload, check=True,
                       timeout=PATIENCE)
