"""A strict loopback stand-in for the Anthropic and OpenAI services, which keeps a bill of its own.

with StandIn(lambda call: "Hello.") as server:
    subprocess.run(command, env=os.environ | server.env)
assert len(server.calls) == 6 and server.billed_usd < 1
"""

from tests.support.standin.calls import Answer, Call
from tests.support.standin.faults import Fault
from tests.support.standin.server import StandIn

__all__ = ["Answer", "Call", "Fault", "StandIn"]
