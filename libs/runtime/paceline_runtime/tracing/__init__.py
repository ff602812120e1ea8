"""OpenTelemetry tracing. Services call `spans.py`, which loads no library while tracing is off."""
