"""Mail, through aiosmtpd with STARTTLS and a login."""
import contextlib
import email
import email.policy
import ssl
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from driver import feedtop, save, shared, table
from servers import certificate, free_port

LOGIN = "user: me, password: '${PASSWORD}'"
PASSWORD = "correct horse"


class Mailbox:
    def __init__(self, refusals):
        self.mails, self.recipients, self.logins, self.refusals = [], [], [], list(refusals)

    def log_in(self, server, session, envelope, mechanism, data):
        self.logins.append((data.password.decode(), session.ssl is not None))
        return AuthResult(success=data.password.decode() == PASSWORD, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 no such user"
        if address.startswith("later") and not self.mails:
            return "450 come back later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            return self.refusals.pop(0)
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.recipients.append(envelope.rcpt_tos)
        return "250 OK"


@contextlib.contextmanager
def server(*refusals, tls=True):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(*certificate("cert"))
    box = Mailbox(refusals)
    controller = Controller(box, "127.0.0.1", free_port(), authenticator=box.log_in,
                            tls_context=context if tls else None, require_starttls=tls,
                            auth_require_tls=False)
    box.url = f"smtp://127.0.0.1:{controller.port}"
    controller.start()
    try:
        yield box
    finally:
        controller.stop()


def config(box, keys, rows=((0, "a", 9),), to="oncall@example.org"):
    save(table(rows))
    return save("feeds:\n  pumps: {source: feed.csv, key: device}\n"
                "alerts:\n  hot: {when: temp > 8, notify: [mail]}\n"
                f"sinks:\n  mail: {{smtp: '{box.url}', from: Feedtop <feedtop@example.org>, "
                f"to: [{to}], {keys}}}\n", "config.yaml")


def test_the_air_quality_outages_send_three_mails_and_fill_two_logs():
    head = Path(shared("data/airquality/AirQualityUCI.csv")).read_text().splitlines()[:1001]
    save("\n".join(head) + "\n")
    with server() as box:
        feedtop("run", "-c", save(f"""
feeds:
  air: {{source: feed.csv, missing: [-200], rename: {{"CO(GT)": co}}}}
alerts:
  down: {{when: streak(missing(co)) >= 6, notify: [mail]}}
  high: {{when: co > 8, each: true, notify: [high]}}
  gap: {{when: missing(co), each: true, notify: [gaps]}}
sinks:
  high: {{file: high.log, line: "{{time:%d/%m/%Y %T}}, {{co}}"}}
  gaps: {{file: gaps.log, line: "{{time:%d/%m/%Y %T}}, {{co}}"}}
  mail: {{smtp: "{box.url}", from: feedtop@example.org, to: [oncall@example.org], ca: cert.pem,
         states: [firing], {LOGIN}}}
""", "config.yaml"), PASSWORD=PASSWORD)
    assert [mail["Subject"] for mail in box.mails] == ["down firing: air"] * 3
    assert "2004-04-03T15:00:00Z" in box.mails[0].get_content()
    assert len({mail["Message-ID"] for mail in box.mails}) == 3 and box.mails[0]["Date"].datetime
    assert set(box.logins) == {(PASSWORD, True)}
    readings = [(f"{day} {hour}", float(co.replace(",", ".")))
                for day, hour, co, *_ in (line.split(";") for line in head[1:])]
    for name, is_logged in (("high.log", lambda co: co > 8), ("gaps.log", lambda co: co == -200)):
        expected = [f"{time}, {co:g}" for time, co in readings if is_logged(co)]
        assert expected and Path(name).read_text().splitlines() == expected


@pytest.mark.parametrize("key", ["x\r\nBcc: thief@example.org\r\n\r\n.\r\nQUIT", "Kühlung " * 300,
                                 "=?utf-8?q?forged?=", ".", "x" * 3000])
def test_text_stays_text_in_a_header_and_a_body(key):
    with server(tls=False) as box:
        feedtop("run", "-c", config(box, "subject: '{key}', body: '{key}'", [(0, f'"{key}"', 9)]))
    shown = key.replace("\r", "\\r").replace("\n", "\\n")
    [mail] = box.mails
    assert (box.recipients, mail["Bcc"]) == ([["oncall@example.org"]], None)
    assert mail["Subject"].strip() == shown.encode()[:200].decode(errors="ignore").strip()
    assert mail.get_content().strip() == shown.strip()


def test_a_storm_is_one_mail_that_names_every_device():
    with server("451 try again", tls=False) as box:
        feedtop("run", "-c", config(box, "", [(i // 50, f"pump-{i}", 9) for i in range(500)]))
    [mail] = box.mails
    assert mail["Subject"] == "hot firing: pump-0 and 499 more"
    assert "pump-498, pump-499" in mail.get_content()


def test_one_refused_recipient_does_not_stop_the_others():
    with server(tls=False) as box:
        path = config(box, "", to="nobody@example.org, oncall@example.org")
        assert "550 no such user" in feedtop("run", "-c", path, status=1).stderr
    assert box.recipients == [["oncall@example.org"]]


def test_a_recipient_who_is_put_off_gets_the_mail_later_and_nobody_twice():
    with server(tls=False) as box:
        feedtop("run", "-c", config(box, "", to="later@example.org, oncall@example.org"))
    assert box.recipients == [["oncall@example.org"], ["later@example.org"]]


def test_a_mail_that_is_refused_is_not_sent_again():
    with server("554 spam", tls=False) as box:
        assert "554 spam" in feedtop("run", "-c", config(box, ""), status=1).stderr
    assert box.mails == []


def test_a_name_may_have_a_comma_or_an_accent():
    with server(tls=False) as box:
        to = "'Ops, North <a@example.org>', Jürgen <b@example.org>"
        feedtop("run", "-c", config(box, "", to=to))
    assert [(to.display_name, to.addr_spec) for to in box.mails[0]["To"].addresses] == [
        ("Ops, North", "a@example.org"), ("Jürgen", "b@example.org")]
    assert dict(box.mails[0].raw_items())["To"].isascii()


@pytest.mark.parametrize("tls, keys, password, cause", [
    (False, LOGIN, PASSWORD, "STARTTLS not supported"),
    (True, LOGIN, PASSWORD, "certificate"),
    (True, LOGIN + ", ca: cert.pem", "wrong horse", "Login denied"),
])
def test_a_password_goes_only_to_a_verified_server_and_is_never_shown(tls, keys, password, cause):
    with server(tls=tls) as box:
        done = feedtop("check", "--notify", "-c", config(box, keys), status=1, PASSWORD=password)
    assert cause in done.stderr and "horse" not in done.stdout + done.stderr
    assert box.mails == [] and (PASSWORD, False) not in box.logins
    assert bool(box.logins) == ("ca:" in keys)


def test_check_notify_sends_a_test_mail_and_ssl_cert_file_is_trusted():
    with server() as box:
        feedtop("check", "--notify", "-c", config(box, LOGIN), PASSWORD=PASSWORD,
                SSL_CERT_FILE="cert.pem")
    assert "a test message" in box.mails[0].get_content()


def test_a_server_that_stays_down_makes_run_fail():
    with server() as box:
        path = config(box, "")
    done = feedtop("run", "-c", path, status=1)
    assert "sink mail: 1 message was not delivered: Failed to connect" in done.stderr
    assert '"state":"firing"' in done.stdout
