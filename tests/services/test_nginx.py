"""The dashboard on the access log of a real nginx under load."""
import http.client
import os
import signal
import threading

from driver import Terminal, save
from servers import daemon, free_port

CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .; keepalive_requests 1000000;
  log_format timed '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
                   '"$http_referer" "$http_user_agent" $request_time';
  access_log access.log timed;
  server { listen 127.0.0.1:PORT; if ($arg_fail) { return 503; } return 200; }
}
"""


def load(port, addresses):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    for address in addresses:
        connection.request("GET", address)
        connection.getresponse().read()


def test_an_error_rate_alert_by_path_through_a_rotation():
    port = free_port()
    save(CONFIG.replace("PORT", str(port)), "nginx.conf")
    with daemon(port, "/usr/sbin/nginx", "-p", os.getcwd(), "-c", "nginx.conf", "-e",
                "stderr") as nginx, Terminal(
            "access.log", "--key", "path", "--derive", "err=status >= 500", "--alert",
            "mean(err, 5m) > 0.05", "--show", "rate,err.mean,request_time.p95") as terminal:
        terminal.shows("Waiting")
        load(port, ["/home", "/cart", "/pay?card=1"] * 500)
        terminal.shows("3 devices", "err.mean", "request_time.p95", "none firing")
        clients = [threading.Thread(target=load, args=(port, (
            ["/home", "/cart", "/pay"] * 9 + ["/pay?fail=1"] * 3) * 100)) for _ in range(4)]
        for client in clients:
            client.start()
        os.rename("access.log", "access.log.1")
        nginx.send_signal(signal.SIGUSR1)
        terminal.shows("1 firing", "/pay  mean(err, 5m) 0.05")
        for client in clients:
            client.join()
        terminal.press("8", f"{1500 + 4 * 3000:,}")
        assert "rejected 0" in terminal.text()
