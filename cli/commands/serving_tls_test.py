"""Both servers and their clients under TLS, by certificate and by channel key."""

from pathlib import Path

import pytest
from testkit.process import failed, fails, files, ok, openssl
from testkit.services import ask, assert_serves, replace


def certify(name, issuer=None, subject="IP:127.0.0.1"):
    """Writes NAME.pem and NAME.key: an authority's, or with an issuer, a server's."""
    command = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
    command += f" -keyout {name}.key -out {name}.pem"
    if issuer:
        command += f" -CA {issuer}.pem -CAkey {issuer}.key"
    if issuer and subject:
        command += f" -addext basicConstraints=CA:FALSE -addext subjectAltName={subject}"
    openssl(command)


SHOW = "--tls-cert host.pem --tls-key host.key"


def test_tls_by_certificate(service, serve):
    for names in (("ca",), ("other-ca",), ("host", "ca")):
        certify(*names)
    ok("keygen channel --out shared")
    server = serve(f"{service.serve} {SHOW}")
    failed(4, "its certificate is refused", ask(service, server, flags="--tls-ca other-ca.pem"))
    failed(4, "the peer uses TLS", ask(service, server))
    failed(4, "not authenticated", ask(service, server, flags="--channel-key shared"))
    assert all("failed: " in server.visit() for _ in range(3))
    for trusted in ("ca", "host"):
        assert_serves(service, server, flags=f"--tls-ca {trusted}.pem")
    plain = serve(service.serve)
    failed(4, "the peer uses plain TCP", ask(service, plain, flags="--tls-ca ca.pem"))


@pytest.mark.parametrize(
    ("host", "subject", "cause"),
    [
        ("localhost", "DNS:localhost", None),
        ("localhost", "DNS:other.test,IP:127.0.0.1", "hostname mismatch"),
        ("127.0.0.1", "DNS:localhost,IP:127.0.0.2", "IP address mismatch"),
    ],
)
def test_a_certificate_must_name_the_host(service, serve, host, subject, cause):
    certify("ca")
    certify("host", "ca", subject)
    server = serve(f"{service.serve} {SHOW}", host=host)
    if cause:
        assert failed(4, cause, ask(service, server, flags="--tls-ca ca.pem")).stdout == b""
    else:
        assert_serves(service, server, flags="--tls-ca ca.pem")


def test_a_trusted_certificate_is_read_with_the_uses_that_it_allows(service, serve):
    certify("ca")
    certify("host", "ca")
    openssl("x509 -in ca.pem -addtrust serverAuth -out allowed.pem")
    openssl("x509 -in ca.pem -addreject serverAuth -out barred.pem")
    openssl("x509 -in host.pem -trustout -out shown.pem")
    assert b"BEGIN TRUSTED CERTIFICATE" in files()["shown.pem"]
    server = serve(f"{service.serve} --tls-cert shown.pem --tls-key host.key")
    assert_serves(service, server, flags="--tls-ca allowed.pem")
    failed(4, "certificate is refused", ask(service, server, flags="--tls-ca barred.pem"))


def test_an_expired_certificate_is_named(service, serve):
    certify("ca")
    certify("host", "ca")
    Path("index").touch()
    rules = "[own] database=index serial=serial policy=any copy_extensions=copy [any] CN=supplied"
    Path("rules").write_text(rules.replace(" ", "\n"))
    for name in ("ca", "host"):
        openssl(f"x509 -x509toreq -copy_extensions copy -in {name}.pem -key {name}.key -out asked")
        openssl(
            "ca -batch -config rules -name own -outdir . -rand_serial -md sha256 -in asked"
            f" -selfsign -keyfile {name}.key -notext -out old-{name}.pem"
            " -startdate 20000101000000Z -enddate 20010101000000Z"
        )
    show_old = "--tls-cert old-host.pem --tls-key host.key"
    fails(2, "has expired", f"{service.serve} --listen 127.0.0.1:0 {show_old}")
    server = serve(f"{service.serve} {SHOW}")
    failed(4, "has expired; ask its operator", ask(service, server, flags="--tls-ca old-ca.pem"))
    assert "has expired; renew it" in server.visit()


def test_sighup_takes_up_a_new_chain(service, serve):
    for names in (("ca",), ("host", "ca"), ("new-ca",), ("middle", "new-ca", None)):
        certify(*names)
    server = serve(f"{service.serve} {SHOW}")
    certify("host", "middle")
    Path("host.pem").write_bytes(files()["host.pem"] + files()["middle.pem"])
    assert server.reload().endswith("Z reloaded")
    failed(4, "certificate is refused", ask(service, server, flags="--tls-ca ca.pem"))
    replace("host.key", files()["ca.key"])
    assert "the private key is not that of the first certificate" in server.reload()
    assert_serves(service, server, flags="--tls-ca new-ca.pem")


def test_tls_by_channel_key(service, serve):
    certify("ca")
    for name in ("shared", "other"):
        ok(f"keygen channel --out {name}")
    server = serve(f"{service.serve} --channel-key shared")
    failed(4, "another channel key", ask(service, server, flags="--channel-key other"))
    failed(4, "the peer uses TLS", ask(service, server))
    failed(4, "not authenticated", ask(service, server, flags="--tls-ca ca.pem"))
    assert_serves(service, server, flags="--channel-key shared")


def test_misuse(service, serve):
    certify("host")
    ok("keygen channel --out shared")
    for flags, cause in [
        ("--tls-cert host.pem", "needs --tls-key"),
        ("--tls-key host.key", "needs --tls-cert"),
        ("--tls-cert host.key --tls-key host.key", "no certificate in PEM form"),
        ("--tls-cert host.pem --tls-key host.pem", "no private key in PEM form"),
        (f"{SHOW} --channel-key shared", "do not go together"),
        (f"{SHOW} --no-tls", "do not go together"),
    ]:
        fails(2, cause, f"{service.serve} --listen 127.0.0.1:0 {flags}")
    server = serve(service.serve)
    failed(2, "no certificate in PEM form", ask(service, server, flags="--tls-ca shared"))
    failed(2, "do not go together", ask(service, server, flags="--tls-ca host.pem --no-tls"))
