"""An AsyncAPI document of all that travels over NATS, generated from the contracts."""
