"""UDP on every interface, in a network namespace that has only loopback."""

import socket
import sys

from tests.interop.test_stock_tools import run
from tests.support.e2e import ROOT
from tests.support.tls import DtlsTest


class WildcardTest(DtlsTest):
    def test_answers_come_from_the_address_that_was_reached(self):
        if sys.argv[-1] != self.id():
            run("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh",
                sys.executable, "-m", "unittest", self.id(), cwd=ROOT)
            return
        self.assertEqual([name for _, name in socket.if_nameindex()], ["lo"])
        # The client's socket is connected, so it would not hear an answer from 127.0.0.1.
        for listen, hosts in (("0.0.0.0:0", ["127.0.0.2"]), ("[::]:0", ["127.0.0.3", "[::1]"])):
            server = self.start(listen=listen)
            for host in hosts:
                self.tie(self.offered(server)[1], f"{host}:{server.port}")
