"""A strict loopback stand-in for the Anthropic and OpenAI services, which keeps a bill of its own.

with StandIn(lambda call: "Hello.") as server:
    subprocess.run(command, env=os.environ | server.env)
assert len(server.calls) == 6 and server.billed_usd < 1
"""

from tests.standin.calls import Answer, Call
from tests.standin.faults import Fault
from tests.standin.server import StandIn

__all__ = ["Answer", "Call", "Fault", "StandIn"]
