"""What tests of TLS and datagrams share. OpenSSL is the peer, so none of it is the server's own library."""

import os
import select
import socket
import ssl
import subprocess
import threading

from tests.support.e2e import TIMEOUT, Client, OrreryTest, wait_until
from tests.support.network import SMALL_WORLD

P256 = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256")


def openssl(folder, *args):
    return subprocess.run(["openssl", *map(str, args)], cwd=folder, check=True, capture_output=True,
                          timeout=TIMEOUT).stdout


def issue(folder, name, issuer=None, key=P256, is_authority=False):
    """Writes NAME.pem and NAME.key, and returns the text of the first."""
    names = "subjectAltName=DNS:localhost,IP:127.0.0.1"
    extension = "basicConstraints=critical,CA:TRUE" if is_authority else names
    usage = ("-addext", "keyUsage=keyCertSign") * is_authority
    signer = ("-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key") if issuer else ()
    openssl(folder, "req", "-x509", "-config", os.devnull, *key, "-nodes", "-days", 30, "-subj",
            f"/CN={name}",
            "-addext", extension, *usage, *signer, "-keyout", f"{name}.key", "-out", f"{name}.pem")
    return (folder / f"{name}.pem").read_text()


def secure(client, context):
    """Starts TLS on a Client that has read nothing."""
    client.reader.close()
    client.socket = context.wrap_socket(client.socket, server_hostname="localhost",
                                        suppress_ragged_eofs=False)
    client.reader = client.socket.makefile("rb")
    return client


def shown_name(port, context):
    client = secure(Client(port), context)
    try:
        return client.socket.getpeercert()["subject"][0][0][1]
    finally:
        client.close()


def trusting(pem):
    return ssl.create_default_context(cadata=pem)


class DtlsClient:
    """`openssl s_client`, which trusts the certificate in one file."""

    def __init__(self, address, trusted, name):
        self.process = subprocess.Popen(
            ["openssl", "s_client", "-dtls1_2", "-quiet", "-no_ign_eof", "-nocommands", "-connect", address,
             "-servername", name, "-verify_hostname", name, "-CAfile", trusted, "-verify_return_error"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)

    def send(self, text):
        self.process.stdin.write(text.encode())

    def exchange(self, text):
        """Returns the next datagram, or "" once the session has ended."""
        self.send(text)
        if not select.select([self.process.stdout], [], [], TIMEOUT)[0]:
            raise AssertionError("no datagram came")
        return self.process.stdout.read(2048).decode()

    def close(self):
        self.process.kill()
        self.process.communicate()


class DtlsTest(OrreryTest):
    """Starts servers with datagrams, and ties sessions to their clients."""

    def start(self, *flags, **options):
        return self.serve(self.write("world.json", SMALL_WORLD), "--datagrams", *flags, **options)

    def offered(self, server, **hello):
        client = self.join(server, datagrams=True, snapshots=False, **hello)
        return client, client.expect("datagrams")

    def dial(self, offer, address=None):
        trusted = self.write(f"{offer['sha256']}{offer['ticket']}.pem", offer["certificate"])
        peer = DtlsClient(address or f"127.0.0.1:{offer['port']}", trusted, offer["name"])
        self.addCleanup(peer.close)
        return peer

    def tie(self, offer, address=None):
        peer = self.dial(offer, address)
        self.assert_tied(peer, offer)
        return peer

    def assert_tied(self, peer, offer):
        self.assertEqual(peer.exchange(offer["ticket"]), offer["ticket"])


def udp_socket(source="127.0.0.1"):
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    made.bind((source, 0))
    made.settimeout(TIMEOUT)
    return made


class UdpRelay:
    """Stands between one client and a port. It keeps what went `up`, and drops what `loses` is true of."""

    def __init__(self, port, loses=lambda packet, is_up: False):
        self.near, self.far = udp_socket(), udp_socket()
        self.far.connect(("127.0.0.1", port))
        self.address = "{}:{}".format(*self.near.getsockname())
        self.up, self.loses, self.running = [], loses, True
        self.thread = threading.Thread(target=self.run)
        self.thread.start()

    def run(self):
        client = None
        while self.running:
            for ready in select.select([self.near, self.far], [], [], 0.05)[0]:
                try:
                    packet, sender = ready.recvfrom(2048)
                except ConnectionRefusedError:
                    continue
                if ready is self.near:
                    client = sender
                    self.up.append(packet)
                if self.loses(packet, ready is self.near):
                    continue
                self.far.send(packet) if ready is self.near else self.near.sendto(packet, client)

    def catch(self, send):
        """Returns the next packet up, which the server does not get."""
        count, self.loses = len(self.up), lambda packet, is_up: is_up and packet not in self.up[:count]
        send()
        wait_until(lambda: len(self.up) > count, "a packet")
        caught = self.up[count]
        self.loses = lambda packet, is_up: packet == caught
        return caught

    def close(self):
        self.running = False
        self.thread.join()
        self.near.close()
        self.far.close()
