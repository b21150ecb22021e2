import sys

from orrery_client import Client

with Client(sys.argv[1], name="ada") as client:
    start = client.step({})["tick"]
    while client.step({"move": [0, 1]})["tick"] < start + 60:
        pass
    print("walked to", client.me["position"])
