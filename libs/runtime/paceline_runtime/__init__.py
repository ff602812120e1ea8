"""What every service needs in order to run: settings, NATS, logs, health and a clean stop."""
