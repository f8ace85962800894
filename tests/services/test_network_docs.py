"""The examples with a network address, each with a server on loopback in place of its host."""
import contextlib
import re
import socket
from pathlib import Path

import pytest

from brokers import Kafka, Mosquitto
from driver import save
from examples import ADDRESS, blocks, commands, follow, json_row
from servers import Site, certificate, daemon, free_port


def at(host, line):
    return ADDRESS.sub(lambda address: address[0].split("//")[0] + "//" + host, line)


def on_mqtt(line):
    port, is_secure = free_port(), "mqtts:" in line
    pem, key = certificate()
    broker = Mosquitto(port, Path.cwd(), "allow_anonymous true",
                       *[f"certfile {pem}", f"keyfile {key}"] * is_secure,
                       login=["--cafile", pem] * is_secure)
    topic = re.sub(r"\+\w*|#", "one", re.search(r"://[^/]*/([^' ]*)", line)[1])
    with broker.running():
        broker.publish(topic, json_row(), "-r")
        follow(at(f"127.0.0.1:{port}", line), SSL_CERT_FILE=pem)


def on_kafka(line):
    """A worker fills the topic that attach reads."""
    with Kafka() as kafka:
        kafka.topic("pumps")
        kafka.topic("pump-summaries")
        kafka.produce("pumps", map(json_row, range(200)))
        if "attach" in line or "fleet.yaml" in line:
            [config] = [text for page, text in blocks("yaml") if page == "workers"]
            save(at(kafka.brokers, config), "fleet.yaml")
            follow(line if "fleet.yaml" in line else "feedtop run -f -c fleet.yaml",
                   is_under_way=lambda: kafka.committed("fleet", "pumps", 1) == [200])
        if ADDRESS.search(line):
            follow(at(kafka.brokers, line))


def on_exporter(line):
    port = free_port()
    with daemon(port, "prometheus-node-exporter", f"--web.listen-address=127.0.0.1:{port}",
                "--log.level=error", "--no-collector.systemd"):
        follow(at(f"127.0.0.1:{port}", line))


def on_site(line):
    tls = certificate()
    with Site(json_row(), kind="application/json", tls=tls if "https:" in line else None) as site:
        follow(at(site.url.split("//")[1], line), SSL_CERT_FILE=tls[0])


def on_port(line):
    port = free_port()

    def send():
        kind = socket.SOCK_STREAM if "tcp:" in line else socket.SOCK_DGRAM
        with socket.socket(type=kind) as client, contextlib.suppress(ConnectionError):
            client.connect(("127.0.0.1", port))
            client.sendall(json_row().encode() + b"\n")

    follow(at(f":{port}", line), send)


SERVERS = {r"mqtts?://": on_mqtt, r"kafka://|fleet\.yaml": on_kafka, r"/metrics": on_exporter,
           r"https?://": on_site, r"(tcp|udp)://": on_port}


@pytest.mark.parametrize("example", [command for command in commands() if command.needs_server()],
                         ids=str)
def test_a_command_runs(example):
    serve = next(serve for sign, serve in SERVERS.items() if re.search(sign, example.text))
    serve(example.text)
